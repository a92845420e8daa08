import time
from email.utils import formatdate

import pytest

from qforecast_assets.common.errors import UnavailableError
from qforecast_assets.common.http import Service, seconds_in, without_retries
from qforecast_assets.common.service_settings import Network
from qforecast_tests.standins.server import DROPPED, StandIn


class Greeter(StandIn):
    def respond(self, request):
        return "Hello, whoever you are."


@pytest.fixture
def server():
    with Greeter() as server:
        yield server


def ask(server, pace=0):
    with Service("Greeter", server.url, Network(pace=pace), 0, "Try later.") as service:
        return service.request(lambda reply: reply.read())


def requests_until_refused(server, cause, **options):
    server.requests.clear()
    with pytest.raises(UnavailableError, match=cause):
        ask(server, **options)
    return len(server.requests)


def test_passing_faults_are_outlasted(server):
    server.faults = {1: (DROPPED, ""), 2: server.cut_short, 3: (408, ""), 4: (429, ""), 5: (503, "")}
    assert ask(server) == b"Hello, whoever you are."


def test_a_service_that_has_refused_is_asked_less_until_it_answers(server):
    server.trouble = lambda request: (429, "")
    assert [requests_until_refused(server, "limiting our rate") for _ in range(2)] == [7, 2]
    server.faults = {3: server.respond}
    assert ask(server)
    server.faults = {}
    assert requests_until_refused(server, "limiting our rate") == 7


def test_a_long_retry_after_is_obeyed_by_later_requests_too(server):
    server.faults = {1: (429, "", {"Retry-After": 7200})}
    assert requests_until_refused(server, "limiting our rate", pace=1) == 1
    assert requests_until_refused(server, r"wait until \d\d:\d\d UTC", pace=1) == 0
    assert seconds_in(formatdate(time.time() + 90, usegmt=True)) == pytest.approx(90, abs=10)


def test_one_request_can_be_sent_without_retries(server):
    server.trouble = lambda request: (503, "")
    with without_retries():
        assert requests_until_refused(server, "HTTP 503") == 1
    assert requests_until_refused(server, "HTTP 503") == 7
