import os

import pytest

from qforecast_assets.common.errors import UnavailableError
from qforecast_assets.common.hub import Hub
from qforecast_assets.common.service_settings import Network
from qforecast_tests.standins import hub as stand_in
from qforecast_tests.standins.server import DROPPED

NAME, FILE = "someone/papers", "data/a.parquet"


def hub_of(server):
    return Hub(server.url, Network(pace=0))


def test_a_broken_download_is_resumed_at_its_commit_and_without_the_token(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_that_must_not_travel")
    # The library keeps what it has in pieces of 10 MB.
    content = os.urandom(22_000_000)
    with stand_in.Hub({NAME: {FILE: content}}) as server:
        server.faults = {1: stand_in.RATE_LIMITED, 2: (DROPPED, ""), 5: (503, ""), 7: server.cut_short}
        dataset = hub_of(server).dataset(NAME)
        server.upload(NAME, {FILE: b"Next week's."})
        assert hub_of(server).download(dataset, FILE, tmp_path).read_bytes() == content
    assert server.requests[-1].headers["Range"] == "bytes=10485760-"
    assert not [request for request in server.requests if "Authorization" in request.headers]


def test_the_window_of_a_rate_limit_is_waited_out():
    with stand_in.Hub({NAME: {FILE: b"."}}) as server:
        server.faults = {1: (429, "", {"RateLimit": '"api";r=0;t=1'})}
        assert list(hub_of(server).dataset(NAME).files) == [FILE]
    assert server.requests[1].at - server.requests[0].at >= 1


def test_what_is_missing_is_named_and_asked_for_once(tmp_path):
    with stand_in.Hub({NAME: {FILE: b"."}}) as server:
        with pytest.raises(UnavailableError, match="no public someone/else"):
            hub_of(server).dataset("someone/else")
        with pytest.raises(UnavailableError, match=f"no public {NAME}/other"):
            hub_of(server).download(hub_of(server).dataset(NAME), "other", tmp_path)
    assert len(server.requests) == 3
