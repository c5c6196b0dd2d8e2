"""Damaged files, and stations on a server of the test's own."""

import http.server
import random
import ssl
import subprocess
import threading
from types import SimpleNamespace

import pytest

from appliance.domain.errors import BedsideError
from appliance.sound.audio.decoding import clips_of
from tests.sounds import tone


def seconds_of(source, start=0):
    return sum(clip.seconds for clip in clips_of(source, 16000, start))


@pytest.mark.parametrize("kind", ["mp3", "adts", "ipod", "flac"])
def test_it_plays_on_past_bad_packets(tmp_path, kind):
    content = bytearray(tone(20, kind))
    content[len(content) // 4 : len(content) // 4 + 1500] = random.Random(0).randbytes(1500)
    (path := tmp_path / "book").write_bytes(content)
    assert seconds_of(path) > 18
    assert 8 < seconds_of(path, 10) < 11


@pytest.mark.parametrize("kind", ["mp3", "adts"])
def test_it_plays_on_past_a_change_of_rate_or_channels(tmp_path, kind):
    (path := tmp_path / "book").write_bytes(tone(3, kind) + tone(3, kind, 44100, "stereo") + tone(3, kind, 16000))
    assert seconds_of(path) == pytest.approx(9, abs=0.6)


def test_a_tag_in_latin_1_is_no_obstacle(tmp_path):
    (path := tmp_path / "song.mp3").write_bytes(tone(title="CafX").replace(b"CafX", b"Caf\xe9"))
    assert seconds_of(path) == pytest.approx(1, abs=0.2)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """An authority, and its certificates for this machine and for another."""
    folder = tmp_path_factory.mktemp("keys")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout {0}.key -out {0}.pem -subj /CN={0}"
    leaf = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName="
    for name, more in (
        ("ca", "-addext keyUsage=keyCertSign"),
        ("here", f"{leaf}IP:127.0.0.1"),
        ("other", f"{leaf}DNS:other.invalid"),
    ):
        subprocess.run(f"{request.format(name)} {more}".split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def serve(keys, monkeypatch):
    """Serves `pages` with that certificate, or with none. A page that is text is where to redirect to."""
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "ca.pem"))
    servers = []

    def start(certificate="here"):
        pages, asked = {"/live": tone(2), "/part.ts": tone(2, "mpegts")}, []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                is_moved = isinstance(page := pages.get(self.path, b""), str)
                self.send_response(302 if is_moved else 200 if page else 404)
                self.send_header(*("Location", page) if is_moved else ("Content-Length", len(page)))
                self.end_headers()
                self.wfile.write(b"" if is_moved else page)

        servers.append(server := http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(keys / f"{certificate}.pem", keys / f"{certificate}.key")
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return SimpleNamespace(
            url=f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}", pages=pages, asked=asked
        )

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def hls(segment):
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{segment}\n#EXT-X-ENDLIST\n".encode()


@pytest.mark.parametrize("certificate", ["here", None])
def test_streams_and_lists_of_them_play(serve, certificate):
    site = serve(certificate)
    site.pages |= {
        "/a.m3u": f"\ufeff#EXTM3U\r\n#EXTINF:-1,Café\r\n{site.url}/gone\r\n{site.url}/live\r\n".encode(),
        "/a.pls": f"[playlist]\nNumberOfEntries=1\nTitle1=Café\nFile1={site.url}/live\n".encode("latin-1"),
        "/tune?id=4": b"a.pls\n",
        "/moved.m3u": "/a.m3u",
        "/a.m3u8": hls("part.ts"),
        "/master.m3u8": b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=64000\na.m3u8\n",
    }
    for page in site.pages:
        assert seconds_of(site.url + page) == pytest.approx(2, abs=0.3), page


def test_a_certificate_for_another_name_or_from_an_unknown_authority_is_refused(serve, keys, monkeypatch):
    trusted, misnamed = serve(), serve("other")
    trusted.pages |= {"/a.m3u": f"{misnamed.url}/live".encode(), "/a.m3u8": hls(f"{misnamed.url}/part.ts")}
    trusted.pages["/moved"] = f"{misnamed.url}/live"
    for url in (f"{misnamed.url}/live", *(trusted.url + page for page in ("/a.m3u", "/a.m3u8", "/moved"))):
        with pytest.raises(BedsideError):
            seconds_of(url)
    assert misnamed.asked == []
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "other.pem"))
    with pytest.raises(BedsideError):
        seconds_of(f"{trusted.url}/live")


def test_a_list_is_bounded_and_cannot_name_a_file(serve, tmp_path):
    (own := tmp_path / "own.mp3").write_bytes(tone())
    site = serve(None)
    lists = {
        "/loop.m3u": b"loop.m3u\n" * 50,
        "/huge.m3u": b"# a comment\n" * 30_000 + b"live\n",
        "/file.m3u": f"file://{own}\nconcat:{own}\n".encode(),
        "/file.m3u8": hls(f"file://{own}"),
        "/page.html": b"<html>\nlive\n</html>",
    }
    site.pages |= lists
    for page in lists:
        with pytest.raises(BedsideError):
            seconds_of(site.url + page)
    assert "/live" not in site.asked
    assert site.asked.count("/loop.m3u") <= 16
