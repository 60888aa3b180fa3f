"""The programs that tests run beside. Run by itself, this installs those that are missing, where it can."""

import glob
import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

# Software WebGL, and none of Chromium's own traffic.
FLAGS = [
    "--use-gl=angle",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PACKAGES = {"initdb": "postgresql", "redis-server": "redis-server", "docker-compose": "docker-compose"}


def find(name):
    """Debian keeps Postgres's own programs off the path."""
    return shutil.which(name) or max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None)


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


def install():
    with sync_playwright() as playwright:
        browser = [] if find_chromium(playwright) else ["chromium"]
    missing = browser + [package for name, package in PACKAGES.items() if not find(name)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing], check=True, env=quiet)
    elif browser:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()
