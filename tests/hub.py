"""A stand-in for the Hugging Face hub."""

import hashlib
import json
import os

from foldlens.files import checksum
from tests.servers import Reply

COMMIT = "c" * 40


def publish(server, cache, kind, name, folder):
    """Publish a folder as a model or a dataset, and return the environment that finds it."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    listing = [
        {"type": "file", "path": file, "size": path.stat().st_size, "oid": checksum(path)[:40]}
        for file, path in files.items()
    ]
    described = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
    server.routes[f"/api/{kind}s/{name}/tree/{COMMIT}"] = Reply(json.dumps(listing))
    for revision in ("main", COMMIT):
        server.routes[f"/api/{kind}s/{name}/revision/{revision}"] = Reply(json.dumps(described))
        prefix = f"{'/datasets' * (kind == 'dataset')}/{name}/resolve/{revision}"
        for file, path in files.items():
            body = path.read_bytes()
            headers = {
                "X-Repo-Commit": COMMIT,
                "ETag": f'"{hashlib.sha256(body).hexdigest()}"',
                "Content-Length": str(len(body)),
            }
            server.routes[f"{prefix}/{file}"] = Reply(body, 200, headers)
    return os.environ | {
        "HF_ENDPOINT": server.url,
        "HF_HOME": str(cache),
        "HF_HUB_CACHE": str(cache),
    }
