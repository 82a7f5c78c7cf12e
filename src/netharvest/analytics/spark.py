"""Starting Spark, an optional extra, and turning its failures into messages."""

import logging
import os
import shutil
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from netharvest import progress
from netharvest.errors import InputError, require

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_JAVA = "install Java 17 or later (on Debian, `apt install default-jre-headless`), or set JAVA_HOME"
_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": "500000",
    # It plans each stage as a job of its own, and merges tasks by their input, not their work.
    "spark.sql.adaptive.enabled": "false",
    # Our tables are partitioned by their keys already, and a broadcast goes through the driver.
    "spark.sql.autoBroadcastJoinThreshold": "-1",
}


def what_is_missing() -> str | None:
    """What to install before Spark can run, if anything."""
    home = os.environ.get("JAVA_HOME")
    steps = ['run `pip install ".[spark]"` in netharvest\'s folder'] * (not find_spec("pyspark"))
    steps += [_JAVA] * (not shutil.which(Path(home, "bin", "java") if home else "java"))
    return f"to use Spark, {', and '.join(steps)}" if steps else None


@contextmanager
def spark_session(master: str | None = None) -> Iterator["SparkSession"]:
    """A session of our own on the caller's running Spark, or else on `master` or this machine."""
    missing = what_is_missing()
    require(not missing, str(missing))
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    running = SparkSession.getActiveSession()
    if running and master:
        current = running.sparkContext.master
        require(current == master, f"Spark is already running on {current}; stop that session")
    # It would print each failed query's whole Java stack.
    logging.getLogger("SQLQueryContextLogger").disabled = True
    # Only Arrow tables pass between us, so its doubts about pandas do not apply.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    started = None
    try:
        base = running or (started := _start(master or "local[*]"))
        session = base.newSession()
        for key, value in _SETTINGS.items():
            session.conf.set(key, value)
        yield session
    except (PySparkException, Py4JError) as error:
        reason = getattr(error, "java_exception", error)
        raise InputError(f"Spark failed: {str(reason).strip().splitlines()[0]}") from None
    finally:
        if started:
            started.stop()


def _start(master: str) -> "SparkSession":
    from pyspark.errors import PySparkRuntimeError
    from pyspark.sql import SparkSession

    progress.note("starting Spark")
    settings = {"spark.ui.enabled": "false", "spark.log.level": "OFF"}
    settings["spark.ui.showConsoleProgress"] = "false"
    if master.startswith("local"):
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        settings["spark.driver.memory"] = f"{max(memory >> 22, 1024)}m"  # A quarter of it.
    if master.startswith("local") or _answering_host(master) in (_LOOPBACK, "localhost"):
        settings |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK}
    try:
        builder = SparkSession.builder.appName("netharvest").master(master)
        return builder.config(map=dict(settings)).getOrCreate()
    except PySparkRuntimeError:
        raise InputError(f"Spark did not start. Check --master, or {_JAVA}.") from None


def _answering_host(master: str) -> str | None:
    """The host of a standalone master. Spark would try a silent one for a minute."""
    if not master.startswith("spark://") or "," in master:
        return None
    try:
        address = urlsplit(master)
        require(address.hostname and address.port, "expected spark://HOST:PORT")
        socket.create_connection((address.hostname, address.port or 0), timeout=20).close()
    except (OSError, ValueError) as error:
        raise InputError(f"no Spark master answers at {master}: {error}") from None
    return address.hostname
