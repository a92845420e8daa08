"""The open study that every asset is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from dagster_duckdb import DuckDBResource

from qforecast_assets.orchestration.abandoned_runs import claim_run
from qforecast_assets.planning.freshness import mend
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.store import DUCKDB_CONFIG

OpenStudy = dg.ResourceParam[StudyFolder]


class StudyResource(dg.ConfigurableResource[StudyFolder]):
    """A study folder, whose tables are written and queried through DuckDB."""

    root: str
    duckdb: DuckDBResource

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[StudyFolder]:
        if context.instance and context.run:
            claim_run(context.instance, context.run)
        # The inner `with` closes the connection after a failure, which the resource does not.
        with self.duckdb.get_connection() as connection, connection:
            study = StudyFolder(self.root, connection)
            mend(study)
            yield study


def resources_for(root: Path) -> dict[str, object]:
    # The database is in memory because the data is in Parquet: no file lock is ever contended.
    duckdb = DuckDBResource(database=":memory:", connection_config=dict(DUCKDB_CONFIG))
    return {"duckdb": duckdb, "study": StudyResource(root=str(root), duckdb=duckdb)}
