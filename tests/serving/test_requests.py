import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import eigen_ray
from eigen_ray import RunOptions
from eigen_ray.reading.wordfile import format_words
from tests.support.files import encoded, endless_pdf, pdf, picture, write_lines
from tests.support.pages import document
from tests.support.shop import sale

pytestmark = pytest.mark.slow
WORDS = format_words(sale(50)[0]).encode()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("é 1.png", encoded(picture())),
        ("a.pdf", pdf()),
        ("a.jsonl", b"\xef\xbb\xbf" + WORDS + b"\r\n"),
    ],
    ids=["image", "pdf", "words"],
)
def test_the_answer_is_the_record_that_extract_gives(server, name, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(data)
    (record,) = eigen_ray.extract(server.model, name, options=RunOptions(ray=False))
    assert record.fields["total"]
    assert server.post("shop", data, name).json() == record.to_dict()


def test_the_body_may_be_the_document_itself(server):
    response = server.client.post("/extract/shop", json=json.loads(WORDS))
    assert response.json() == server.post("shop", WORDS).json()


@pytest.mark.parametrize(
    ("type", "data", "status", "cause"),
    [
        ("nonsense", WORDS, 404, "Choose from shop, slow"),
        ("shop", b"", 422, "empty"),
        ("shop", b"/etc/hostname", 415, "not a PDF"),
        ("shop", pdf()[:99], 422, "truncated PDF"),
        ("shop", pdf(encrypt="secret"), 422, "password"),
        ("shop", b'{"path": "/etc/hostname"}', 422, "bad word file"),
        ("shop", WORDS + b"\n" + WORDS, 422, "one document a request"),
        ("shop", bytes(1_000_001), 413, "1 megabytes"),
        ("shop", pdf(*[write_lines] * 6), 413, "6 pages"),
        ("slow", document("raise"), 500, "'hazards'"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_request_is_told_its_cause(server, type, data, status, cause):
    response = server.post(type, data)
    assert (response.status_code, cause in response.json()["error"]) == (status, True)


def test_an_upload_of_no_stated_length_is_bounded_too(server):
    chunks = (bytes(100_000) for _ in range(30))
    assert server.client.post("/extract/shop", content=chunks).status_code == 413


def test_a_form_without_the_file_is_refused(server):
    response = server.client.post("/extract/shop", files={"other": ("a", WORDS)})
    assert (response.status_code, "`file`" in response.text) == (422, True)


@pytest.mark.parametrize("header", [{"Host": "example.com"}, {"Origin": "https://example.com"}])
def test_without_a_key_another_site_cannot_use_a_browser_to_ask(server, header):
    assert server.post("shop", WORDS, headers=header).status_code == 403


def test_a_crash_a_hang_and_a_caller_who_leaves_harm_no_other_request(server):
    def ask(text):
        try:
            return server.post("slow", document(text), timeout=0.5 if "left" in text else 60)
        except httpx.ReadTimeout:
            return None

    texts = ["dawdle total 1.00", "crash", "total 2.00", "hang left", "total 3.00", "hang"]
    with ThreadPoolExecutor(len(texts)) as threads:
        one, crashed, two, left, three, hung = threads.map(ask, texts)
    assert [r.json()["fields"]["total"]["value"] for r in (one, two, three)] == [
        "1.00",
        "2.00",
        "3.00",
    ]
    assert (crashed.status_code, left, hung.status_code) == (422, None, 504)


def test_a_reader_drops_a_file_whose_caller_has_left(server):
    with pytest.raises(httpx.ReadTimeout):
        server.post("shop", endless_pdf(), timeout=0.5)
    started = time.monotonic()
    assert server.post("shop", pdf()).status_code == 200
    assert time.monotonic() - started < 7  # The page's deadline is 8 s.


def test_overload_is_refused_at_once_and_spares_other_types(server):
    with ThreadPoolExecutor(20) as threads:
        flood = [threads.submit(server.post, "slow", document("dawdle " * 4)) for _ in range(20)]
        time.sleep(0.5)
        assert server.post("shop", WORDS).status_code == 200
    responses = [each.result() for each in flood]
    refused = [response for response in responses if response.status_code != 200]
    assert {(r.status_code, r.headers["retry-after"]) for r in refused} == {(429, "2")}
    assert max(r.elapsed for r in refused) < max(r.elapsed for r in responses) / 2


def test_types_openapi_and_metrics(server):
    version = server.post("shop", WORDS).headers["x-model-version"]
    server.post("shop", b"")
    shop = server.client.get("/types").json()["shop"]
    assert (shop["version"], shop["calibrated"], list(shop["schema"]["fields"])) == (
        version,
        False,
        ["clerk", "date", "total"],
    )
    assert server.client.get("/health").status_code == 200
    assert (
        "429"
        in server.client.get("/openapi.json").json()["paths"]["/extract/{type}"]["post"][
            "responses"
        ]
    )
    metrics = server.client.get("/metrics").text
    for series in (
        'requests_total{status="200",type="shop"}',
        'failures_total{reason="empty",type="shop"}',
        'request_seconds_count{type="shop"}',
    ):
        assert f"eigen_ray_{series}" in metrics


def test_no_log_holds_a_word_of_a_document(server):
    import ray

    for text in ("confidential total 1.00", "confidential raise"):
        server.post("slow", document(text))
    server.post("slow", b'{"pages": "confidential"}')
    logs = Path(ray._private.worker._global_node.get_logs_dir_path())
    files = [path for path in logs.rglob("*") if path.is_file()]
    assert any("replica" in path.name for path in files)
    assert not [path for path in files if b"confidential" in path.read_bytes()]
