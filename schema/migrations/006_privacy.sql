-- Format 6: which columns hold personal data. docs/privacy.md has the meanings.

-- What its name and values show it to hold, like 'phone numbers'; '' for nothing personal. It is
-- null for a load of an earlier format, and for one that was imported from SSIS.
ALTER TABLE assay_column ADD COLUMN personal TEXT;
-- In a copy that was masked: 'all' if its values were left out, and 'rare' if only its rare ones.
ALTER TABLE assay_column ADD COLUMN masking TEXT;
-- In such a copy: its name came from a guessed header, and was replaced.
ALTER TABLE assay_column ADD COLUMN is_name_hidden INTEGER NOT NULL DEFAULT 0;

-- Its SQL names no other table, so its value cannot be another dataset's.
ALTER TABLE assay_metric ADD COLUMN reads_own_load INTEGER NOT NULL DEFAULT 0;

-- What a person has said of a column, for all loads of its dataset.
CREATE TABLE assay_annotation (
    dataset_id  INTEGER NOT NULL REFERENCES assay_dataset ON DELETE CASCADE,
    column_name TEXT NOT NULL,
    is_personal INTEGER NOT NULL,
    PRIMARY KEY (dataset_id, column_name)
) WITHOUT ROWID;

CREATE VIEW assay_annotations AS
SELECT name AS dataset, column_name, is_personal
FROM assay_dataset JOIN assay_annotation ON dataset_id = id;

-- A copy has no folders in `file`, and must list a load's findings in the same order all the same.
DROP INDEX assay_finding_by_snapshot;
CREATE INDEX assay_finding_by_snapshot ON assay_finding (snapshot_id);
