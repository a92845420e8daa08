-- A round of labels counts once the ledger has it.
CREATE VIEW stored.label_entries AS
SELECT
    CAST(entry ->> 'cutoff' AS DATE) AS cutoff,
    entry ->> 'question_set' AS question_set,
    entry ->> 'instrument' AS instrument,
    CAST(entry ->> 'round' AS BIGINT) AS round,
    EXISTS (
        FROM main.withdrawals AS taken
        WHERE taken.model IS NULL
            AND coalesce(taken.cutoff = CAST(entry ->> 'cutoff' AS DATE), true)
            AND coalesce(taken.question_set = (entry ->> 'question_set'), true)
            AND coalesce(taken.instrument = (entry ->> 'instrument'), true)
            -- Labels made elsewhere are no part of the study's own cutoff of the same day.
            AND (
                coalesce(taken.question_set, taken.instrument) IS NOT NULL
                OR (entry ->> 'cutoff') || (entry ->> 'question_set') NOT IN (
                    SELECT (imports.entry ->> 'cutoff') || (imports.entry ->> 'question_set')
                    FROM main.ledger AS imports WHERE (imports.entry ->> 'purpose') = 'training'
                )
            )
    ) AS withdrawn,
    position = max(position) OVER (
        PARTITION BY entry ->> 'cutoff', entry ->> 'question_set', entry ->> 'instrument'
    ) AS latest
FROM main.ledger WHERE kind = 'labels';

CREATE VIEW label_rounds AS SELECT * EXCLUDE (latest), latest AND NOT withdrawn AS in_force FROM stored.label_entries;

-- Every label ever judged, provisional ones included. Attention is counted, and has its own view.
CREATE VIEW label_history AS
SELECT * FROM stored.labels JOIN label_rounds USING (cutoff, question_set, instrument, round)
WHERE NOT starts_with(instrument, 'attention/');

CREATE VIEW labels AS SELECT * EXCLUDE (withdrawn, in_force) FROM label_history WHERE in_force;

CREATE VIEW attention AS
SELECT * EXCLUDE (withdrawn, in_force), starts_with(instrument, 'attention/near40-v1/') AS superseded
FROM stored.attention JOIN label_rounds USING (cutoff, question_set, instrument, round)
WHERE in_force;

-- With no round, as it was sealed at the cutoff. With one, as it stood when the outcome was counted.
CREATE VIEW coverage AS
FROM stored.coverage
UNION ALL BY NAME
SELECT * EXCLUDE (withdrawn, in_force)
FROM stored.counted_coverage JOIN label_rounds USING (cutoff, question_set, instrument, round)
WHERE in_force;

CREATE VIEW candidates AS
SELECT * EXCLUDE (withdrawn, in_force)
FROM stored.candidates JOIN label_rounds USING (cutoff, question_set, instrument, round)
WHERE in_force;

-- Every answer and note that was ever read. `labels` has the answers that stand.
CREATE VIEW rater_sheets AS FROM stored.rater_sheets;

CREATE VIEW unlabelled AS FROM stored.unlabelled;

CREATE VIEW citation_lookups AS FROM stored.citation_lookups;
