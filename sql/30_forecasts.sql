CREATE VIEW questions AS FROM stored.questions;

CREATE VIEW evidence AS FROM stored.evidence;

CREATE VIEW features AS SELECT * EXCLUDE (embedding) FROM stored.features;

CREATE VIEW added_features AS SELECT * EXCLUDE (made_from) FROM stored.added_features;

CREATE VIEW model_inputs AS SELECT * EXCLUDE (question, window_end, made_by) FROM stored.model_inputs;

CREATE VIEW training_sets AS
SELECT cutoff, question_set, train_cutoff, train_set, instrument, window_end, count(*) AS questions
FROM (FROM stored.training_rows UNION ALL BY NAME FROM stored.attention_training) GROUP BY ALL;

CREATE VIEW queries AS FROM stored.queries;

CREATE VIEW areas AS SELECT DISTINCT * EXCLUDE (question_set) FROM stored.areas;

CREATE VIEW problems AS
SELECT cutoff, question_set, question_id, question, query, details.* EXCLUDE (cutoff, question_set, question_id)
FROM stored.problems AS details JOIN questions USING (cutoff, question_set, question_id);

CREATE VIEW themes AS
SELECT cutoff, question_set, question_id, question, query, details.* EXCLUDE (cutoff, question_set, question_id)
FROM stored.themes AS details JOIN questions USING (cutoff, question_set, question_id);

-- What near40-v1 sealed in place of queries.
CREATE VIEW radii AS FROM stored.radii;

CREATE VIEW stem_weights AS FROM stored.stem_weights;

-- The standing is null until the prediction is sealed.
CREATE VIEW predictions AS
SELECT stored_predictions.* EXCLUDE (made_by), seals.standing, seals.withdrawn
FROM stored.predictions AS stored_predictions
LEFT JOIN seals USING (cutoff, question_set, model, trained_on);
