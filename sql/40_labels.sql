-- A round of labels counts once the ledger has it.
CREATE VIEW label_rounds AS
SELECT
    CAST(entry ->> 'cutoff' AS DATE) AS cutoff,
    entry ->> 'question_set' AS question_set,
    entry ->> 'instrument' AS instrument,
    CAST(entry ->> 'round' AS BIGINT) AS round,
    position = max(position) OVER (
        PARTITION BY entry ->> 'cutoff', entry ->> 'question_set', entry ->> 'instrument'
    ) AS in_force
FROM ledger WHERE kind = 'labels';

-- Every label ever made, provisional ones included.
CREATE VIEW label_history AS
SELECT * FROM stored.labels JOIN label_rounds USING (cutoff, question_set, instrument, round);

CREATE VIEW labels AS SELECT * EXCLUDE (in_force) FROM label_history WHERE in_force;

CREATE VIEW candidates AS
SELECT * EXCLUDE (in_force)
FROM stored.candidates JOIN label_rounds USING (cutoff, question_set, instrument, round)
WHERE in_force;

CREATE VIEW unlabelled AS FROM stored.unlabelled;

CREATE VIEW citation_lookups AS FROM stored.citation_lookups;
