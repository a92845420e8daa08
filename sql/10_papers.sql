-- A version that was corrected and then brought back is stored twice.
CREATE VIEW paper_versions AS
FROM stored.paper_versions
SEMI JOIN (SELECT version_id, max(batch) AS batch FROM stored.paper_versions GROUP BY ALL) USING (version_id, batch)
WHERE date_only IS NULL;

-- The latest text of each paper. A forecast uses the version that was current at its cutoff.
CREATE VIEW papers AS
SELECT
    history.paper_id, title, abstract, history.published, history.dated AS revised,
    categories, authors, history.withdrawn OR history.withdrawn_on IS NOT NULL AS withdrawn,
    version_id, history.published_from,
    doi, arxiv_id, pmid, record_id, url, venue, history.withdrawn_on
FROM stored.paper_history AS history JOIN paper_versions USING (version_id)
WHERE valid_until = DATE '9999-12-31';

-- Each record that is counted as another paper's copy.
CREATE VIEW merged_records AS
SELECT merged_into AS paper_id, versions.paper_id AS merged_id, title, versions.published, merged_on, version_id
FROM stored.paper_history JOIN paper_versions AS versions USING (version_id)
WHERE merged_on IS NOT NULL AND cut_from IS NULL;

-- What each text has lost to sentences that many papers share.
CREATE VIEW boilerplate AS
SELECT cut.paper_id, trim(replace(whole.abstract, cut.abstract, ' ')) AS text, cut.cut_on
FROM paper_versions AS cut JOIN paper_versions AS whole ON cut.cut_from = whole.version_id;

CREATE VIEW paper_subfields AS
SELECT DISTINCT paper_id, subfield FROM papers JOIN stored.version_subfields USING (version_id);

CREATE VIEW rejected_rows AS FROM stored.rejected_rows;

CREATE VIEW corpus AS FROM stored.corpus;

-- A paper whose date may lie on either side of the cutoff is in neither of its windows.
CREATE VIEW past_windows AS
SELECT
    cutoff, left_out, undated,
    (SELECT count(DISTINCT paper_id) FROM stored.paper_history WHERE published_from <= cutoff AND cutoff < published)
        AS straddling
FROM stored.windows;
