import random
import string
import time

import pytest

from orchestrator.text.redaction import redact
from orchestrator.transcripts.clipping import clip

BODY = "Zq7" * 14  # Put together here, so that no scanner takes this file for a leak.
PEM = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{BODY}\n" * 70 + "-----END RSA PRIVATE KEY-----"
SECRETS = [
    *(
        prefix + BODY
        for prefix in ("sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "glpat-", "xoxb-")
    ),
    *(prefix + BODY for prefix in ("AIza", "npm_", "hf_", "sk_live_", "Authorization: Basic ", "Bearer ")),
    "AKIA" + "ZQ7Z" * 4,
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    "postgres://app:Zq7@Zq7@db.example.com/shop",
    "DB_PASSWORD=Zq7Zq7",
    "export API_KEY='Zq7 Zq7'",
    '{"client_secret": "Zq7Zq7"}',
    '{\\"apiKey\\": \\"Zq7Zq7\\"}',
    "password: Zq7Zq7",
    f"aws_secret_access_key = {BODY}",
    "--token Zq7Zq7Zq7",
    "curl -u admin:Zq7Zq7 https://example.com",
    "mysql -u root -pZq7Zq7",
    "the password is Zq7Zq7!",
    f"AWS_SECRET_ACCESS_KEY=/{BODY}",
    "DB_PASSWORD='$Zq7Zq7!'",
    "PASSWORD=Zq7Zq7;Zq7&Zq7",
    "password = `Zq7Zq7`",
    "**Password:** Zq7Zq7",
    f"MAILGUN_KEY={BODY}",
    "postgres://app:Zq7/Zq7@db",
    "Cookie: session=Zq7Zq7Zq7",
    "docker login -u me -p Zq7Zq7",
    f"api_key: >-\n  {BODY}\n  {BODY}\n  Zq7==\n",
    '"password":\n  "Zq7 Zq7",',
    PEM,
    PEM.replace("\n", "\\n"),
    PEM[:500],
    PEM[32:],
]


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret[:20])
def test_a_secret_is_removed_and_removing_twice_changes_nothing(secret):
    redacted = redact(f"before\n{secret}\nafter")
    assert "zq7" not in redacted.lower()
    assert (redacted[:6], redacted[-5:], redact(redacted)) == ("before", "after", redacted)


@pytest.mark.parametrize("secret", SECRETS[:-2], ids=lambda secret: secret[:20])
def test_no_cut_exposes_a_part_of_a_secret(secret):
    for shift in range(0, len(secret) + 2, 1 + len(secret) // 60):
        at_the_head = "." * (4000 - shift) + f" {secret} " + "." * 20_000
        at_the_tail = "." * 20_000 + f" {secret} " + "." * (4000 - shift)
        assert "zq" not in (clip(at_the_head, 4000, 50) + clip(at_the_tail, 50, 4000)).lower()


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        '"session": "01a2ac7c-1006-7ce2-81d9-2207228d642e"',
        "max_tokens=4096",
        "TOKEN=$GH_TOKEN SECRET=/run/secrets/app",
        "export GITHUB_TOKEN=$(gh auth token)",
        "password = os.environ['DB_PASSWORD']",
        "token = make_token(user)",
        "api_key: ${API_KEY}",
        "The token: always take it from the vault.",
        "https://example.com:8080/a@b",
        "pip install scikit-learn task-runner-with-a-long-name-2",
        "the password is stored in the vault",
        "Always pass credentials: 'include' to fetch.",
        'fetch(url, {credentials: "same-origin"})',
        "Set pad_token=eos_token before training.",
        "tokenizer.pad_token = tokenizer.eos_token",
        "Release with `GORELEASER_FORCE_TOKEN=github`.",
        "client = Client(api_key=settings.api_key, password=db_password)",
        "TOKEN_URL=https://example.com/oauth2 PASSWORD_MIN_LENGTH=twelve",
        "DB_PASSWORD_FILE=db-password.txt SECRET_NAME=shop-prod-2024",
        "MAX_TOKEN_WINDOW=200000",
        'tokenBucket = "per-user"',
        "  password: string",
        "DB_PASSWORD: never print it.",
        "api_key: str = load_key()",
        "PWD=/home/me/shop",
        "--- PASS: TestLogin2 (0.01s)",
        "My API key is in 1Password.",
        "The token is base64-encoded, and the password is bcrypt-hashed.",
        "Fixed the token in 3f786850e387550fdab836ed7e6dc881de23001b.",
        "image: api-3f786850e387550fdab836ed7e6dc881de23001b",
        "test_token_refresh_fails_after_3_tries_with_http401",
        "secret:\n  name: shop2024\n  key: tls2.crt",
        "secret:\n  secretName2:\n    a: b",
        'credentials:\n  "region2": eu',
        "API_KEY=\nPORT=808080\n  DB_PASSWORD=\n  S3_BUCKET=\n  TOKEN=\n  port2=8080",
        "if not DB_PASSWORD:\n    return\nwhile token:\n    step2023",
        "password: |\n  ${DB_PASSWORD}",
        "token:\n  - read2024",
        "token:\n  42\n  43",
        'class Token:\n    """A word."""',
        f"integrity sha512-{BODY}",
        f"toolu_{BODY[:24]} price_{BODY[:24]}",
    ],
)
def test_what_only_looks_like_a_secret_is_kept(text):
    assert redact(text) == text


def made_up(length, letters=string.ascii_letters + string.digits):
    generator = random.Random(length)
    return ["".join(generator.choices(letters, k=length)) for _ in range(20)]


@pytest.mark.parametrize(
    "form",
    [
        "API_KEY_PROD=@",
        "DB_PASSWORD_PROD=@",
        "SECRET_FOR_WEBHOOKS=@",
        'const githubTokenForCi = "@";',
        'api_key: str = "@"',
        'API_KEY: Final[str] = "@"',
        'const TOKEN: &\'static str = "@";',
        'var apiKey string = "@"',
        'password = SecretStr("@")',
        'os.environ["API_KEY"] = "@"',
        "define('DB_PASSWORD', '@');",
        "API_KEY ?= @",
        "<password>@</password>",
        "- name: DB_PASSWORD\n  value: @",
        "ENV API_KEY @",
        "Server=db;Uid=sa;Pwd=@;Encrypt=yes;",
        "aws configure set aws_secret_access_key @",
        "machine example.com login me password @",
        "CREATE USER app WITH PASSWORD '@';",
        "my API key is @",
        "The token for the staging server is `@`.",
        "Here is the secret:\n@",
        "Set the password to @.",
        "api_key: |\n  @\nport: 1",
        "a:\r\n            token: >-  # Ours.\r\n              @\r\n",
        "a:\n            token:\n              @",
        "    11→  api_key: |\n    12→    @\n",
        "+  api_key: |\n+    @\n",
        "- name: API_KEY\n  value: >-\n    @",
        '{"apiKey":\n"@"}',
        '{\\"apiKey\\":\\n  \\"@\\"}',
        "a:\\n  api_key: |\\n    @\\nb: 1",
        'const apiKey =\n  "@";',
        'API_KEY: str = (\n    "@"\n)',
        "API_KEY=\\\n@ make",
        "deploy --token \\\n  @ --now",
        "<password>\n  @\n</password>",
        *(f"{prefix}@" for prefix in ("sb_secret_", "dckr_pat_", "hvs.", "lin_api_", "newvendor_", "acme-")),
    ],
)
def test_a_made_up_secret_is_removed_in_every_form(form):
    assert [value for value in made_up(36) if value[-8:] in redact(form.replace("@", value))] == []


@pytest.mark.parametrize(
    "form",
    [
        "POSTGRES_PASSWORD: @",
        "db:\n  password: @\n  port: 5432",
        "DB_PASSWORD_PROD=@",
        "ENV DB_PASSWORD @",
        "Uid=sa;Pwd=@;Database=shop;",
        "ALTER ROLE app WITH PASSWORD '@';",
        "CREATE USER app IDENTIFIED BY '@';",
        "AUTH_TOKEN=@",
        "db:\n  password: |\n    @\n  port: 5432",
        "db:\n  password:\n    @\n  port: 5432",
        '{"password":\n  "@",\n  "port": 5432}',
    ],
)
def test_a_password_of_plain_words_is_removed_and_nothing_else(form):
    assert redact(form.replace("@", "correcthorse")) == form.replace("@", "[REDACTED]")


@pytest.mark.parametrize(
    "piece", ["token", "token=", "password: ", "a_", "ab-cd_" + BODY, "secret='", " ", " token:\n"]
)
@pytest.mark.slow
def test_repetitive_text_takes_no_longer_than_its_size_allows(piece):
    started = time.process_time()
    redact(piece * (200_000 // len(piece)))
    assert time.process_time() - started < 5
