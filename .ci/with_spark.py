"""Runs a command while a Spark master and two workers listen on loopback.

The command finds the master's address in NETHARVEST_TEST_SPARK_MASTER.
"""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

HOME = Path(find_spec("pyspark").origin).parent
START_SECONDS = 180


def start(stack: ExitStack, log: Path, role: str, *arguments: str) -> None:
    # Port 0 lets the system choose. The daemons only hand out work, so they need little memory.
    command = [HOME / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
    command += ["--port", "0", "--webui-port", "0", *arguments]
    settings = {"SPARK_HOME": str(HOME), "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1"}
    output = stack.enter_context(log.open("w"))
    daemon = subprocess.Popen(command, env=os.environ | settings, stdout=output, stderr=output)
    stack.callback(daemon.wait)
    stack.callback(daemon.terminate)


def awaited(log: Path, pattern: str) -> str:
    deadline = time.monotonic() + START_SECONDS
    while not (found := re.search(pattern, log.read_text())):
        if time.monotonic() > deadline:
            sys.exit(f"Spark did not start:\n{log.read_text()}")
        time.sleep(0.2)
    return found[0]


os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
with ExitStack() as stack:
    folder = Path(stack.enter_context(TemporaryDirectory()))
    start(stack, folder / "master.log", "master.Master")
    master = awaited(folder / "master.log", r"spark://127\.0\.0\.1:\d+(?=\s)")
    for name in ("one", "two"):
        resources = ["--cores", "1", "--memory", "1g", "--work-dir", str(folder / name)]
        start(stack, folder / f"{name}.log", "worker.Worker", *resources, master)
    for name in ("one", "two"):
        awaited(folder / f"{name}.log", "Successfully registered")
    sys.exit(
        subprocess.call(sys.argv[1:], env=os.environ | {"NETHARVEST_TEST_SPARK_MASTER": master})
    )
