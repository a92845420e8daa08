import json
import re
import shutil

import psycopg2
import pytest

from qforecast_tests.helpers import FIRST, SECOND, edit_settings, prediction_digests, qf, spawn


@pytest.mark.slow
def test_two_celery_workers_give_the_same_predictions_as_one_process(ingested, finished):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on the PATH")
    edit_settings(ingested, cutoffs=[FIRST, SECOND], cluster={"executor": "celery", "workers": 2})
    with spawn(ingested, "cluster") as cluster:
        try:
            assert "The cluster is up" in cluster.stdout.readline()
            run = spawn(ingested, "run", "--until", "seal")
            assert "forecast and sealed" in run.communicate()[0] and run.returncode == 0
            addresses = json.loads((ingested / "dagster" / "cluster.json").read_text())["environment"]
            with psycopg2.connect(addresses["QFORECAST_POSTGRES_URL"]) as database, database.cursor() as cursor:
                cursor.execute("SELECT event FROM event_logs WHERE event LIKE '%in celery worker%'")
                workers = {re.search(r"\d+@", event)[0] for (event,) in cursor}
        finally:
            cluster.terminate()
    assert len(workers) == 2
    assert prediction_digests(ingested) and prediction_digests(ingested).items() <= prediction_digests(finished).items()
    assert "Verified" in qf(ingested, "verify")
    assert not (ingested / "dagster" / "cluster.json").exists()
