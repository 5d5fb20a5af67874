import boto3
import pytest
from moto.server import ThreadedMotoServer

import eigen_ray
from tests.support.commands import json_lines, run
from tests.support.files import pdf

pytestmark = pytest.mark.slow


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    client = boto3.client("s3", region_name="us-east-1")
    client.create_bucket(Bucket="papers")
    yield client
    server.stop()


def test_inputs_and_outputs_on_s3_through_ray_with_resume(s3, shop):
    for key in ("in/may/a b.pdf", "in/é.pdf", "in/.DS_Store"):
        s3.put_object(Bucket="papers", Key=key, Body=pdf())
    s3.put_object(Bucket="papers", Key="in/words.jsonl", Body=shop.words([1, 2]).read_bytes())
    command = "extract", shop.type, "s3://papers/in", "--out", "s3://papers/out"
    assert "4 done, 1 skipped" in run(*command, "--ray").stderr
    s3.put_object(Bucket="papers", Key="in/é.pdf", Body=b"")
    assert "3 already done, 1 hidden file), 1 failed (1 empty)" in run(*command, status=1).stderr

    records = {record.id: record for record in eigen_ray.load_records("s3://papers/out")}
    assert sorted(records) == ["may/a b", "s001", "s002", "é"]
    assert records["may/a b"].source == "s3://papers/in/may/a b.pdf"

    run("extract", shop.type, "s3://papers/in/*/*.pdf", "--out", "s3://papers/some.jsonl")
    written = s3.get_object(Bucket="papers", Key="some.jsonl")["Body"].read().decode()
    assert json_lines(written) == [records["may/a b"].to_dict()]
