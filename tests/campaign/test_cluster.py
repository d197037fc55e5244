"""Campaigns on a real Dask cluster, on this machine's loopback."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from gdcheck.campaign import cluster, user_claims
from tests.campaign.own_files import claim, write
from tests.campaign.test_long_runs import results, started, wait_for
from tests.commands import claims_of

pytest.importorskip("distributed")


@contextlib.contextmanager
def two_workers(folder):
    dask, quiet = Path(sys.executable).with_name("dask"), {"cwd": folder, "stderr": subprocess.DEVNULL}
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--scheduler-file=address"]
    worker = [dask, "worker", "--nthreads=1", "--no-nanny", "--local-directory=.", *local]
    folder.mkdir()
    with started([dask, "scheduler", "--port=0", *local], **quiet):
        wait_for(lambda: (folder / "address").exists() and (folder / "address").read_text().endswith("}"))
        with started(worker, **quiet) as first, started(worker, **quiet) as second:
            yield json.loads((folder / "address").read_text())["address"], (first, second)


def test_a_cluster_gives_the_local_results_from_the_current_code(cli, tmp_path, monkeypatch):
    Path("helper.py").write_text("LIMIT = 1")
    kills_dask = "os.path.exists('../fuse') and (os.remove('../fuse'), os.kill(os.getppid(), 9), time.sleep(9))"
    write("import helper\n" + claim("first", "helper.LIMIT", before=kills_dask) + claim("false", 0.5))
    arguments = ["run", "extinction.strict", "mine.py", "--cases", 300, "--seed", 5]
    assert cli(*arguments, "--out", "local").status == 1

    with two_workers(tmp_path / "elsewhere") as (address, workers):
        on_cluster = ["--scheduler", address, "--out", "cluster"]
        Path("fuse").touch()
        assert cli(*arguments, *on_cluster).status == 1
        assert results(Path("cluster")) == results(Path("local"))
        [survivor] = [worker for worker in workers if worker.poll() is None]

        user_claims.forget()
        Path("helper.py").write_text("LIMIT = 0.25")
        write(claim("stuck", before="sum(range(10**15))") + claim("fatal", before="os._exit(1)"), "bad.py")
        assert cli("run", "mine.py:first", "bad.py", "--cases", 20, "--call-time", 3, *on_cluster).status == 1
        claims = claims_of(Path("cluster"))
        assert claims["mine.first"]["status"] == "violated"
        assert "hangs" in claims["bad.stuck"]["reason"] and "died 3 times" in claims["bad.fatal"]["reason"]
        assert survivor.poll() is None
        assert not [child for child in psutil.Process(survivor.pid).children() if "spawn_main" in str(child.cmdline())]

        write("LIMIT = float(open('limit.txt').read())\n" + claim("first", "LIMIT"), "data.py")
        Path("limit.txt").write_text("0.5")
        Path("elsewhere/limit.txt").write_text("1")
        stale = cli("run", "data.py", "--cases", 20, *on_cluster)
        assert (stale.status, "another version of the file limit.txt" in stale.out) == (3, True)

        monkeypatch.setattr(cluster, "_LOADED", "another")
        other = cli("run", "extinction.strict", *on_cluster)
        assert (other.status, "its gdcheck differs" in other.err) == (2, True)
