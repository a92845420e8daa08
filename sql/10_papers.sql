CREATE VIEW paper_versions AS FROM stored.paper_versions;

-- The latest text of each paper. A forecast uses the version that was current at its cutoff.
CREATE VIEW papers AS
SELECT paper_id, title, abstract, published, revised, categories, authors, withdrawn, version_id
FROM paper_versions
SEMI JOIN (
    SELECT arg_max(version_id, (coalesce(revised, published), batch, version_id)) AS version_id
    FROM (
        FROM paper_versions
        QUALIFY published = arg_max(published, (batch, version_id)) OVER (PARTITION BY paper_id)
    )
    GROUP BY paper_id
) AS latest USING (version_id);

CREATE VIEW paper_subfields AS
SELECT DISTINCT paper_id, subfield FROM papers JOIN stored.version_subfields USING (version_id);

CREATE VIEW rejected_rows AS FROM stored.rejected_rows;

CREATE VIEW corpus AS FROM stored.corpus;
