import pytest

from orchestrator.redact import redact
from orchestrator.transcripts.condense import clip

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
    ],
)
def test_what_only_looks_like_a_secret_is_kept(text):
    assert redact(text) == text
