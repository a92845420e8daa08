"""A timestamp authority, run by `openssl ts`."""

import shutil
import subprocess

import pytest

from qforecast_tests.standins.server import StandIn

CONFIG = """
[tsa]
default_tsa = test
[test]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
[signer]
extendedKeyUsage = critical,timeStamping
[middle]
basicConstraints = critical,CA:true
"""
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"


class Authority(StandIn):
    """`encloses` names the certificates that follow the signer's in a token. Like DigiCert, it sorts none."""

    def __init__(self, folder, encloses=("middle", "root")):
        if not shutil.which("openssl"):
            pytest.skip("openssl is not on the PATH")
        super().__init__()
        folder.mkdir()
        self.folder, self.root = folder, folder / "root.pem"
        (folder / "tsa.cnf").write_text(CONFIG)
        (folder / "serial").write_text("01")
        self.openssl(f"req -x509 {NEW_KEY} -keyout root.key -out root.pem -subj /CN=Stand-in-root -days 30")
        for name, issuer in (("middle", "root"), ("signer", "middle")):
            self.openssl(f"req {NEW_KEY} -keyout {name}.key -out {name}.csr -subj /CN=Stand-in-{name}")
            signed_by = f"-CA {issuer}.pem -CAkey {issuer}.key"
            self.openssl(f"x509 -req -in {name}.csr {signed_by} -out {name}.pem -extfile tsa.cnf -extensions {name}")
        (folder / "chain.pem").write_bytes(b"".join((folder / f"{name}.pem").read_bytes() for name in encloses))
        self.chain = "-chain chain.pem" if encloses else ""

    def openssl(self, arguments):
        return subprocess.run(["openssl", *arguments.split()], cwd=self.folder, check=True, capture_output=True).stdout

    def respond(self, request):
        if request.headers["Content-Type"] != "application/timestamp-query":
            return 415, ""
        (self.folder / "query.tsq").write_bytes(request.body)
        return self.openssl(f"ts -reply -config tsa.cnf -queryfile query.tsq {self.chain}")
