import shutil
from dataclasses import replace

import pytest

import eigen_ray
from eigen_ray import EigenRayError
from tests.support.commands import processes_titled, run, wait_until
from tests.support.pages import typeset

pytestmark = pytest.mark.slow


def replicas(type):
    from ray import serve

    status = serve.status().applications["eigen-ray"].deployments[f"extracting-{type}"]
    return status.replica_states.get("RUNNING", 0)


def dawdling(document):
    return replace(document, pages=(*document.pages, typeset("dawdle")))


def test_one_type_scales_up_survives_a_kill_and_scales_down_while_another_stays(server):
    others = set()

    def has(count):
        others.add(replicas("shop"))
        return replicas("slow") == count

    wait_until(lambda: has(1))
    with server.under_load("slow", 10, dawdling) as answered:
        wait_until(lambda: has(2))
        processes_titled("extracting-slow")[0].kill()
        before = len(answered)
        wait_until(lambda: len(answered) > before + 40, 60)
    wait_until(lambda: has(1))
    assert others == {1}


def test_a_new_version_rolls_in_a_broken_one_does_not_and_one_command_rolls_back(server):
    def state():
        return server.client.get("/types").json()["shop"]

    first, new = state()["version"], server.train("new", "vote")
    broken = shutil.copytree(server.model, server.shop.folder / "broken")
    (broken / "clues.safetensors").write_bytes(b"half")
    with server.under_load("shop", 2) as answered:
        wait_until(lambda: answered)
        second = eigen_ray.promote(new, server.model)
        wait_until(lambda: answered[-1] == second, 60)

        with pytest.raises(EigenRayError, match="cannot be served"):
            eigen_ray.promote(broken, server.model)
        (server.model / "rules.py").write_text("not Python")
        assert "rules.py, line 1" in wait_until(lambda: state()["refused_update"], 60)
        before = len(answered)
        wait_until(lambda: len(answered) > before + 4, 60)
        assert answered[-1] == second

        assert first in run("rollback", server.model).stderr
        wait_until(lambda: answered[-1] == first, 60)
    assert (first != second, state()["refused_update"]) == (True, None)
