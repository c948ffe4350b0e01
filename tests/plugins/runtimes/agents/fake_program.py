"""Stands in for a CLI: `fake_program.py FOLDER ARGUMENT...` does what FOLDER/plan.json says."""

import json
import os
import signal
import sys
import time

folder, *arguments = sys.argv[1:]
with open(f"{folder}/plan.json") as file:
    plan = json.load(file)

if (answer := plan.get("queries", {}).get(" ".join(arguments[:2]))) is not None:
    print(answer)
    sys.exit(0 if answer else 2)
for option in set(plan.get("unknown", ())) & set(arguments):
    sys.exit(f"error: unknown option '{option}'")

files = {}
for argument in arguments:
    path = argument.rpartition("=")[2].strip('"')
    if os.path.isabs(path) and os.path.isfile(path):
        with open(path, encoding="utf-8") as file:
            files[os.path.basename(path)] = file.read()
home = os.environ.get("CODEX_HOME")
call = {
    "arguments": arguments,
    "stdin": "" if plan.get("deaf") else sys.stdin.buffer.read().decode(),
    "files": files,
    "env": dict(os.environ),
    "cwd": os.getcwd(),
    "cwd_holds": os.listdir(),
    "home_holds": os.listdir(home) if home else None,
    "processes": [os.getpid()],
    "started": time.time(),
}
if plan.get("stubborn"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if plan.get("child"):
    if (child := os.fork()) == 0:
        time.sleep(60)
        os._exit(0)
    call["processes"].append(child)
if renewal := plan.get("renew"):
    time.sleep(renewal.get("after", 0))
    if renewal.get("by_rename"):
        os.unlink(f"{home}/auth.json")
    with open(f"{home}/auth.json", "w") as file:
        file.write(renewal["login"])
with open(f"{folder}/{os.getpid()}.part", "w") as file:
    json.dump(call, file)
os.rename(file.name, f"{folder}/{os.getpid()}.call")

sys.stderr.write(plan.get("stderr", "A notice on stderr.\n"))
sys.stdout.buffer.write(plan.get("stdout", "").encode())
sys.stdout.flush()
if plan.get("hang"):
    time.sleep(60)
sys.exit(plan.get("code", 0))
