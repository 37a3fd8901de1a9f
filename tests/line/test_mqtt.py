"""Against Mosquitto, started on loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from logicad_rules import LogicadError
from logicad_rules.inspection.inputs import Input
from logicad_rules.line.broker import PASSWORD, Broker
from tests.line.rig import DARK, LIGHT, LOOPBACK, PATIENCE, line_in, tile
from tests.service import eventually, serving

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


class Mosquitto:
    def __init__(self, folder):
        self.folder, self.settings = folder, "allow_anonymous true\n"
        with closing(socket.create_server(LOOPBACK)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}/plant/cell 1"

    @contextmanager
    def running(self):
        """Its sessions outlive it, as on a plant's broker."""
        (self.folder / "conf").write_text(
            f"user root\npersistence true\npersistence_location {self.folder}/\n"
            f"listener {self.port} 127.0.0.1\n{self.settings}"
        )
        with subprocess.Popen(
            [MOSQUITTO, "-c", self.folder / "conf"], stderr=subprocess.PIPE, text=True
        ) as broker:
            try:
                assert any("running" in line for line in broker.stderr)
                yield
            finally:
                broker.terminate()

    @contextmanager
    def listening(self, topic):
        """Gives the messages that come, or have come since the last listener of this topic."""
        client, heard = Client(CallbackAPIVersion.VERSION2, topic, clean_session=False), []
        subscribed = threading.Event()
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, message: heard.append(json.loads(message.payload))
        client.connect("127.0.0.1", self.port)
        client.subscribe(f"plant/cell 1/{topic}", qos=1)
        client.loop_start()
        subscribed.wait(PATIENCE)
        yield heard
        client.disconnect()
        client.loop_stop()


@pytest.fixture
def broker(tmp_path, monkeypatch):
    monkeypatch.setattr("logicad_rules.line.mqtt.RECONNECT_SECONDS", (0.05, 0.05))
    if not MOSQUITTO:
        pytest.skip("mosquitto is not installed")
    return Mosquitto(tmp_path)


def check(line, name, grey=LIGHT):
    return line.check(line.products.find("tile"), Input(name, photo=tile(grey)))[0].verdict


@pytest.mark.slow
def test_results_wait_for_a_broker_that_is_down_also_across_a_restart(broker, folder):
    settings = Broker.at(broker.url)
    with line_in(folder) as line:
        check(line, "before there was a broker")
    with line_in(folder, broker=settings) as line:
        with broker.running(), broker.listening("result") as heard:
            check(line, "a")
            eventually(lambda: heard)
        eventually(lambda: line.status().broker_problem)
        assert (check(line, "b", DARK), line.status().ready) == ("anomalous", True)
    with line_in(folder, broker=settings) as line:
        check(line, "c")
        with broker.running(), broker.listening("result") as more:
            eventually(lambda: more and more[-1]["input"] == "c")
    once_each = {each["id"]: (each["input"], each["verdict"]) for each in heard + more}
    assert list(once_each.items()) == [(2, ("a", "normal")), (3, ("b", "anomalous")), (4, ("c", "normal"))]


@pytest.mark.slow
def test_the_state_is_published_and_a_killed_station_leaves_its_will(broker, folder, tmp_path):
    (inbox := folder / "inbox").mkdir()
    options = ["--folder", folder, "--source", inbox, "--archive", folder / "archive", "--mqtt", broker.url]
    with broker.running(), broker.listening("state") as heard:
        with serving(tmp_path / "log", *options) as service:
            eventually(lambda: heard)
            assert heard[0] == {
                "online": True,
                "ready": True,
                "problem": None,
                "source": "inbox",
                "product": "tile",
            }
            inbox.rmdir()
            eventually(lambda: not heard[-1]["ready"])
            assert service.ask("GET", "/health").status == 503
        eventually(lambda: heard[-1] == {"online": False, "ready": False})


@pytest.mark.slow
def test_tls_and_a_password(broker, folder, tmp_path, monkeypatch):
    key, certificate, passwords = (tmp_path / name for name in ("key.pem", "ca.pem", "passwords"))
    openssl = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*openssl.split(), *names, "-keyout", key, "-out", certificate], check=True)
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "cell", "pä ss"], check=True)
    broker.settings = f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}\n"
    url = f"mqtts://cell@127.0.0.1:{broker.port}"

    def outcome(password, authority):
        monkeypatch.setenv(PASSWORD, password)
        with line_in(folder, broker=Broker.at(url, authority)) as line:
            eventually(lambda: line.status().broker_problem != "not connected yet")
            return line.status().broker_problem

    with broker.running():
        assert outcome("pä ss", certificate) is None
        assert outcome("wrong", certificate) == "Not authorized"
        assert "certificate verify failed" in outcome("pä ss", None)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("localhost:1883", "mqtt://"),
        ("http://localhost:80", "mqtt://"),
        ("mqtt://localhost:99999", "mqtt://"),
        ("mqtt://me:s3cret@localhost", PASSWORD),
        ("mqtt://localhost/a/#", "cannot have"),
        ("mqtt://localhost/+/b", "cannot have"),
    ],
)
def test_a_wrong_address_is_refused(url, message):
    with pytest.raises(LogicadError, match=message) as refusal:
        Broker.at(url)
    assert "s3cret" not in str(refusal.value)
