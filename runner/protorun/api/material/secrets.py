"""Telling a likely secret by its name or by what it holds."""

import re
from pathlib import PurePath

_NAME = re.compile(
    r"""(?:^|/)(?:
        \.env(?:[._-][^/]*)? | [^/]*\.env | \.envrc | \.flaskenv | env\.local | \.dev\.vars
      | secrets\.(?:ya?ml|json)
      | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?(?:\.bak|\.old)? | ssh_host_\w+_key
      | [^/]*\.(?:key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfstate(?:\.[^/]*)?)
      | [._]netrc | \.pypirc | \.pgpass | \.my\.cnf | \.htpasswd | \.git-credentials | \.git/config
      | \.s3cfg | \.boto | \.vault-token | \.dockercfg | kubeconfig
      | \.?credentials\.json | client_secret[^/]*\.json | application_default_credentials\.json
      | \.(?:aws|gem|cargo)/credentials(?:\.toml)? | \.docker/config\.json | \.kube/config
      | \.streamlit/secrets\.toml | gh/hosts\.yml | \.gnupg/.*
    )~?$""",
    re.VERBOSE,
)
_EXAMPLE = re.compile(r"(?:^|[._-])(?:example|sample|template|dist)(?:\.env)?$")
# Files that are made to hold credentials, though many hold none.
_HOLDER = re.compile(r"\.(?:pem|asc|ovpn|npmrc|yarnrc(?:\.yml)?)$")
_REGISTRY_LOGIN = re.compile(
    r"(?:_authToken|_auth|_password|npmAuthToken|npmAuthIdent)\"?[ \t]*[=:][ \t]*[\"']?[^\s\"'$]"
)
# Between the header and the body may stand fields, and the quotes and escapes of source code.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\\[nr]|[\s\"'`+,\\#>*]|//|&#1[03];|[bu](?=[\"'])"
    r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+){0,200}+"
    r"((?:[A-Za-z0-9+/]|\\/){40,64})"
)
# A reader may have escaped an underscore for Markdown.
_TOKENS = {
    "an AWS access key": r"A[KS]IA[A-Z2-7]{16}\b",
    # Kubernetes keeps a key file in base64.
    "a private key": r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[\w+/]{100}",
    "a GitHub token": r"g(?:h[pousr]\\?_[A-Za-z0-9]{36}\b|ithub_pat_\w{82})",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[bpars]-\d{8,}-[A-Za-z0-9-]{24,}",
    "a Stripe key": r"[sr]k\\?_live\\?_[A-Za-z0-9]{24,}",
    "an Anthropic key": r"sk-ant-[a-z]+\d\d-[\w-]{80,}",
    "an OpenAI key": r"sk-[\w-]{20,200}T3BlbkFJ[\w-]{20,}",
    "a Google API key": r"AIzaSy[\w-]{33}(?![\w-])",
    "a Hugging Face token": r"hf\\?_[A-Za-z]{34}\b",
    "an npm token": r"npm\\?_[A-Za-z0-9]{36}\b",
    "a PyPI token": r"pypi-AgEIcHlwaS5vcmc[\w-]{50,}",
}
_WITHIN_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])")


def has_secret_name(path: PurePath) -> bool:
    whole, own = path.as_posix().lower(), path.name.lower()
    return bool(_NAME.search(whole)) and not _EXAMPLE.search(own)


def secret_in(text: str, name: str) -> str | None:
    """What kind of secret the text holds, such as `a private key`."""
    if any(_is_random(found[1]) for found in _PRIVATE_KEY.finditer(text)):
        return "a private key"
    if _HOLDER.search(name.lower()) and _REGISTRY_LOGIN.search(text):
        return "a registry's token"
    for kind, pattern in _TOKENS.items():
        for found in re.finditer(pattern, text, re.ASCII):
            # Within a longer run of letters it is chance, as in base64.
            if not _WITHIN_WORD.match(text, found.start()) and _is_random(found[0][-16:], 8):
                return kind
    return None


def is_credentials_file(text: str, name: str) -> bool:
    """Whether a file with a secret in it is there to hold it, rather than to be read."""
    is_account = name.endswith(".json") and '"service_account"' in text
    return is_account or bool(_HOLDER.search(name.lower())) or text.startswith("-----BEGIN ")


def _is_random(value: str, least: int = 12) -> bool:
    """False for the placeholders of documentation."""
    return len(set(value)) >= least and "EXAMPLE" not in value.upper()
