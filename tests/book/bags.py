"""Open a seal, alter it and pack it again, as a forger would."""

import hashlib
import json
import re
import zipfile
from pathlib import Path


class Bag:
    """The files of a seal, by their paths below its one top folder."""

    def __init__(self, seal):
        with zipfile.ZipFile(seal) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            (self.top,) = {name.split("/")[0] for name in names}
            self.files = {name.split("/", 1)[1]: archive.read(name) for name in names}

    def under(self, folder):
        return {path: data for path, data in self.files.items() if path.startswith(f"{folder}/")}

    def path_of(self, log):
        (path,) = (path for path in self.under("data/logs") if path.endswith(f"/{log}"))
        return path

    def load(self, path):
        return json.loads(self.files[path])

    def store(self, path, document):
        self.files[path] = json.dumps(document).encode()

    def replace_log(self, name, data):
        """Put other bytes in a log's place, and their SHA-256 wherever the old one stood."""
        path = self.path_of(name)
        old, new = sha256(self.files[path]), sha256(data)
        self.files = {
            each.replace(old, new): (
                data if each == path else content.replace(old.encode(), new.encode())
            )
            for each, content in self.files.items()
        }

    def recompute_manifests(self):
        """Make the bag valid again, so that no hash betrays what was altered."""
        payload = self.under("data")
        if "bag-info.txt" in self.files:
            size = f"Payload-Oxum: {sum(map(len, payload.values()))}.{len(payload)}".encode()
            info = self.files["bag-info.txt"]
            self.files["bag-info.txt"] = re.sub(rb"Payload-Oxum: [\d.]+", size, info)
        self._list_hashes("manifest", payload)
        tags = {
            path: data
            for path, data in self.files.items()
            if path not in payload and not path.startswith("tagmanifest")
        }
        self._list_hashes("tagmanifest", tags)

    def _list_hashes(self, kind, files):
        for manifest in self.files:
            if named := re.fullmatch(rf"{kind}-(\w+)\.txt", manifest):
                self.files[manifest] = "".join(
                    f"{hashlib.new(named[1], data).hexdigest()}  {path}\n"
                    for path, data in sorted(files.items())
                ).encode()

    def pack(self, name="forged.zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, data in self.files.items():
                archive.writestr(f"{self.top}/{path}", data)
        return name

    def unpack(self, folder):
        for path, data in self.files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(data)
        return str(Path(folder).resolve())


def sha256(data):
    return hashlib.sha256(data).hexdigest()
