-- An entry's digest is the SHA-256 of its line, newline included.
CREATE VIEW ledger AS
SELECT
    position,
    line ->> 'kind' AS kind,
    CAST(replace(line ->> 'at', 'Z', '') AS TIMESTAMP) AS recorded_at,
    sha256(line || chr(10)) AS digest,
    line AS entry
FROM (SELECT unnest(lines) AS line, generate_subscripts(lines, 1) AS position FROM stored.ledger)
WHERE line <> '';

-- Those in force. A name that is null matches any.
CREATE VIEW withdrawals AS
SELECT
    CAST(entry ->> 'cutoff' AS DATE) AS cutoff,
    entry ->> 'question_set' AS question_set,
    entry ->> 'model' AS model,
    entry ->> 'instrument' AS instrument,
    entry ->> 'reason' AS reason,
    recorded_at AS withdrawn_at
FROM ledger WHERE kind = 'withdrawal'
QUALIFY position = max(position) OVER (PARTITION BY cutoff, question_set, model, instrument)
    AND NOT CAST(entry ->> 'undone' AS BOOLEAN);

-- A cohort with nothing to train on has one seal, with no model.
CREATE VIEW seals AS
SELECT
    CAST(entry ->> 'cutoff' AS DATE) AS cutoff,
    entry ->> 'question_set' AS question_set,
    entry ->> 'model' AS model,
    entry ->> 'trained_on' AS trained_on,
    entry ->> 'standing' AS standing,
    CAST(entry ->> 'embargoed' AS BOOLEAN) AS embargoed,
    CAST(entry ->> 'window_end' AS DATE) AS window_end,
    digest,
    recorded_at AS sealed_at,
    EXISTS (
        FROM withdrawals AS taken
        WHERE taken.instrument IS NULL
            AND coalesce(taken.cutoff = CAST(entry ->> 'cutoff' AS DATE), true)
            AND coalesce(taken.question_set = (entry ->> 'question_set'), true)
            AND (taken.model IS NULL OR taken.model = (entry ->> 'model'))
    ) AS withdrawn
FROM ledger WHERE kind = 'seal';

CREATE VIEW spend AS
SELECT
    CAST(line ->> 'at' AS TIMESTAMP) AS spent_at,
    line ->> 'model' AS model,
    line ->> 'purpose' AS purpose,
    CAST(line ->> 'input_tokens' AS BIGINT) AS input_tokens,
    CAST(line ->> 'output_tokens' AS BIGINT) AS output_tokens,
    CAST(line ->> 'dollars' AS DOUBLE) AS dollars
FROM (SELECT unnest(lines) AS line FROM stored.spend)
WHERE json_valid(line);
