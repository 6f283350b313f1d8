"""The site behind nginx with TLS, set up by the very lines that the docs give."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
from arena_support import DEFECTOR
from hosting import Desk, form_in, until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
DOCS = Path(__file__).parents[2] / "docs/how-to/hosting.md"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl"),
]


@pytest.fixture
def proxied(host, tmp_path):
    """A client of the proxy, which trusts its certificate alone."""
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=contest "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out fullchain.pem"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    site = re.search(r"```nginx\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1]
    ours = {
        "listen 443": f"listen {address}",
        "/etc/ssl/ipd": tmp_path,
        "http://127.0.0.1:8000": host.url,
    }
    for documented, here in ours.items():
        assert documented in site
        site = site.replace(documented, str(here))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; gzip on; {scratch} {site} }}"
    )
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    with (
        subprocess.Popen([NGINX, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]) as nginx,
        httpx2.Client(
            base_url=f"https://{address}", verify=trust, trust_env=False, timeout=60
        ) as client,
    ):

        def answers():
            assert nginx.poll() is None
            with suppress(httpx2.ConnectError):
                return client.get("/")

        try:
            until(answers)
            yield client
        finally:
            nginx.terminate()


def test_a_contest_behind_the_documented_proxy(host, proxied):
    url = str(proxied.base_url).rstrip("/")
    proxied.headers["Origin"] = url
    assert (
        "Secure"
        in proxied.post("/enter", data={"token": host.organiser_token()}).headers["set-cookie"]
    )
    desk = Desk(proxied)
    preview = desk.send(desk.form("preview"), names="Quinn").text
    [link] = re.findall(rf"{url}/enter#\w+", desk.send(form_in(preview, job="invite")).text)

    form = form_in(
        proxied.post("/enter", data={"token": link}, follow_redirects=True).text, seen="0"
    )
    assert proxied.post("/me", data=form, files={"file": ("a.asm", DEFECTOR)}).status_code == 303
    large = proxied.post("/me", data=form, files={"file": ("a.asm", b";" * 3_000_000)})
    assert large.status_code == 413 and "limit of 8 KB" in large.text

    assert list(host.settled()) == ["Quinn"]
    tag = proxied.get("/").headers["etag"]
    assert (
        tag.startswith("W/") and proxied.get("/", headers={"If-None-Match": tag}).status_code == 304
    )
