//! The table of token formats. The guards and the masker both read it.

use std::ops::RangeInclusive;

pub struct Format {
    /// What a placeholder shows.
    pub label: &'static str,
    /// Separated by spaces. One that ends in `/` is the start of a URL, and is not masked.
    pub prefixes: &'static str,
    /// What the body holds besides letters and digits.
    pub symbols: &'static str,
    /// The length of the body, which is all that follows the prefix.
    pub length: RangeInclusive<usize>,
    /// Where the format is stated. Many a vendor's page gives only the prefix.
    pub source: &'static str,
    /// A test fills in `{alphabet:length}` with random characters, and expects a match.
    pub example: &'static str,
}

const fn row(
    label: &'static str,
    prefixes: &'static str,
    symbols: &'static str,
    length: RangeInclusive<usize>,
    source: &'static str,
    example: &'static str,
) -> Format {
    Format { label, prefixes, symbols, length, source, example }
}

/// The default rules of these two scanners. Only facts are taken from them.
const GITLEAKS: &str = "gitleaks, config/gitleaks.toml";
const BETTERLEAKS: &str = "betterleaks, config/betterleaks.toml";

/// A token with this label must also have the three parts of a JSON Web Token.
pub const JWT: &str = "jwt";
/// A token with this label must also have three parts, of which the first is a number in base64.
pub const DISCORD: &str = "discord-token";
/// A token with this label must also be base64 of a text that holds a secret.
pub const ENCODED: &str = "encoded-secret";

#[rustfmt::skip]
pub static FORMATS: &[Format] = &[
    // Model providers
    row("anthropic-key", "sk-ant-", "_-", 32..=255, GITLEAKS, "sk-ant-api03-{base64url:93}AA"),
    row("openai-key", "sk-proj- sk-svcacct- sk-admin-", "_-", 32..=255, GITLEAKS, "sk-admin-{base64url:124}"),
    row("openrouter-key", "sk-or-v1-", "", 64..=64, BETTERLEAKS, "sk-or-v1-{hex:64}"),
    row("minimax-key", "sk-api- sk-cp-", "_-", 100..=160, BETTERLEAKS, "sk-api-{base64url:119}"),
    // These three publish a prefix and no length.
    row("kimi-key", "sk-kimi-", "_-", 32..=128, "clients of Kimi Code", "sk-kimi-{base62:64}"),
    row("alibaba-key", "sk-sp- sk-ws-", "_-.", 24..=255, "Alibaba Cloud Model Studio, plans", "sk-sp-{hex:32}"),
    row("plan-key", "tp-", "", 32..=100, "Xiaomi MiMo, Token Plan", "tp-{base36:48}"),
    row("langsmith-key", "lsv2_pt_ lsv2_sk_", "_", 43..=43, BETTERLEAKS, "lsv2_pt_{hex:32}_{hex:10}"),
    row("langfuse-key", "sk-lf-", "-", 36..=36, BETTERLEAKS, "sk-lf-{uuid}"),
    // DeepSeek, Moonshot, OpenCode and OpenAI's older keys share this one.
    row("api-key", "sk-", "", 32..=100, BETTERLEAKS, "sk-{hex:32}"),
    row("google-key", "AIza", "_-", 35..=35, GITLEAKS, "AIza{base64url:35}"),
    row("gemini-key", "AQ.", "_-", 40..=255, "Google AI Studio, API keys", "AQ.Ab8RN6{base64url:44}"),
    row("groq-key", "gsk_", "", 52..=52, BETTERLEAKS, "gsk_{base62:52}"),
    row("cerebras-key", "csk-", "", 48..=48, BETTERLEAKS, "csk-{base36:48}"),
    row("xai-key", "xai-", "_-", 70..=120, BETTERLEAKS, "xai-{base62:80}"),
    row("nvidia-key", "nvapi-", "_-", 60..=80, BETTERLEAKS, "nvapi-{base64url:64}"),
    row("huggingface-token", "hf_ api_org_", "", 34..=40, GITLEAKS, "hf_{base62:34}"),
    row("huggingface-token", "hf_oauth_ hf_jwt_", "_-.", 100..=4096, "Hugging Face, token exchange", "hf_oauth_eyJ{base62:17}.eyJ{base62:300}.{base64url:86}"),
    row("perplexity-key", "pplx-", "", 48..=48, BETTERLEAKS, "pplx-{base62:48}"),
    row("fireworks-key", "fw_", "", 20..=32, "Fireworks AI, API keys", "fw_{base62:24}"),
    row("fireworks-key", "fpk_", "", 20..=64, "Fireworks AI, Fire Pass", "fpk_{base62:30}"),
    row("together-key", "tgp_v1_", "_-", 43..=43, BETTERLEAKS, "tgp_v1_{base64url:43}"),
    row("replicate-token", "r8_", "", 37..=37, "Replicate, API tokens", "r8_{base62:37}"),
    row("vercel-token", "vck_ vca_ vcp_ vcr_ vci_", "_-", 56..=56, BETTERLEAKS, "vck_{base62:56}"),
    row("bedrock-key", "ABSK ABSKQmVkcm9ja0FQSUtleS", "+/=", 80..=300, BETTERLEAKS, "ABSKQmVkcm9ja0FQSUtleS{base64:109}="),
    row("bedrock-key", "bedrock-api-key-", "+/=", 100..=4096, BETTERLEAKS, "bedrock-api-key-{base62:20}{base64:900}"),
    row("wandb-key", "wandb_v1_", "_", 77..=77, BETTERLEAKS, "wandb_v1_{base62:27}_{base62:49}"),

    // Clouds and hosting
    row("aws-key-id", "AKIA ASIA", "", 16..=16, GITLEAKS, "ASIA{base32:16}"),
    row("google-secret", "GOCSPX-", "_-", 28..=28, "Google Cloud, OAuth client secrets", "GOCSPX-{base64url:28}"),
    row("google-token", "ya29.", "_-.", 40..=2048, "Google Identity, OAuth 2.0 access tokens", "ya29.a0{base64url:200}"),
    row("alibaba-key-id", "LTAI", "", 17..=21, GITLEAKS, "LTAI{base62:20}"),
    row("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", "", 64..=64, GITLEAKS, "dop_v1_{hex:64}"),
    row("cloudflare-token", "cfk_ cfut_ cfat_ cfast_", "", 40..=56, "Cloudflare, token formats", "cfut_{base62:40}{hex:8}"),
    row("render-key", "rnd_", "", 28..=28, BETTERLEAKS, "rnd_{base62:28}"),
    row("heroku-key", "HRKU-", "_-", 36..=60, "Heroku, OAuth", "HRKU-AA{base64url:58}"),
    row("fly-token", "fo1_", "_-", 43..=43, GITLEAKS, "fo1_{base64url:43}"),
    row("fly-token", "fm2_ fm1a_ fm1r_", "+/=", 100..=2048, GITLEAKS, "fm2_{base62:20}{base64:300}"),
    row("netlify-token", "nfp_ nfc_ nfo_ nfu_ nfb_", "", 36..=36, "Netlify, authentication token format", "nfp_{base62:36}"),
    row("openshift-token", "sha256~", "_-", 43..=43, GITLEAKS, "sha256~{base64url:43}"),
    row("pulumi-token", "pul-", "", 40..=40, GITLEAKS, "pul-{hex:40}"),
    row("terraform-token", "atlasv1.", "_-=", 60..=70, GITLEAKS, "atlasv1.{base62:67}"),
    row("tailscale-key", "tskey-", "_-", 24..=90, "Tailscale, key prefixes", "tskey-auth-{base62:17}-{base62:32}"),
    row("databricks-token", "dapi", "-", 32..=34, GITLEAKS, "dapi{hex:32}"),
    row("upcloud-token", "ucat_", "", 24..=32, BETTERLEAKS, "ucat_{base32:26}"),

    // Forges and CI
    row("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", "", 36..=255, GITLEAKS, "ghp_{base62:36}"),
    row("github-token", "ghs_", "_-.", 100..=2048, "GitHub, installation access tokens", "ghs_123456_eyJ{base62:33}.eyJ{base62:300}.{base64url:86}"),
    row("github-token", "github_pat_", "_", 36..=255, GITLEAKS, "github_pat_{base62:22}_{base62:59}"),
    row("gitlab-token", "glpat-", "_-.", 20..=300, GITLEAKS, "glpat-{base64url:40}.01.{base36:9}"),
    row("gitlab-token", "glrt- glrtr- glwt- GR1348941", "_-.", 20..=300, GITLEAKS, "glrt-{base62:20}"),
    row("gitlab-token", "glcbt-", "_-.", 20..=2048, "GitLab, job tokens", "glcbt-64_{base62:20}"),
    row("gitlab-token", "gldt- glptt- gloas-", "_-", 20..=300, GITLEAKS, "gldt-{base62:20}"),
    row("gitlab-token", "glffct- glft- glimt- glagent- glsoat-", "_-", 20..=300, GITLEAKS, "glagent-{base64url:50}"),
    row("atlassian-token", "ATATT3 ATCTT3", "_-=", 150..=255, GITLEAKS, "ATATT3{base64url:177}={hex:8}"),
    row("sourcegraph-token", "sgp_", "_", 40..=64, "Sourcegraph, secret formats", "sgp_{hex:16}_{hex:40}"),
    row("sonar-token", "sqa_ sqp_ squ_", "", 40..=40, "SonarQube, managing tokens", "squ_{hex:40}"),
    row("circleci-token", "CCIPAT_ CCIPRJ_", "_", 60..=66, "CircleCI, API tokens", "CCIPAT_{base62:22}_{hex:40}"),
    row("buildkite-token", "bkua_ bkur_ bktx_ bkat_ bktr_ bkpat_ bkps_ bkpt_ bkrt_", "_-.", 38..=2048, "Buildkite, its agent's source", "bkua_{hex:40}"),
    row("buildkite-token", "bkaa_ bkar_ bkaj_ bkjat_ bkct_ bkcqt_", "_-.", 38..=2048, "Buildkite, its agent's source", "bkct_{base62:8}.{base62:64}"),
    row("prefect-token", "pnu_", "", 36..=36, GITLEAKS, "pnu_{base62:36}"),

    // Package registries
    row("npm-token", "npm_", "", 36..=36, GITLEAKS, "npm_{base62:36}"),
    row("pypi-token", "pypi-AgE pypi-AgEIcHlwaS5vcmc pypi-AgENdGVzdC5weXBpLm9yZw", "_-", 50..=4096, "PyPI, secret reporting", "pypi-AgEIcHlwaS5vcmc{base64url:150}"),
    row("rubygems-key", "rubygems_", "", 48..=48, "RubyGems.org, its source", "rubygems_{hex:48}"),
    row("docker-token", "dckr_pat_ dckr_oat_", "_-", 27..=64, BETTERLEAKS, "dckr_pat_{base62:27}"),
    row("clojars-token", "CLOJARS_", "", 60..=60, "Clojars, its source", "CLOJARS_{hex:60}"),
    row("artifactory-key", "AKCp", "", 68..=70, BETTERLEAKS, "AKCp{base62:69}"),
    row("artifactory-token", "cmVmdGtu cmVmdGtuOjAxOj", "", 50..=56, "JFrog, identity tokens", "cmVmdGtuOjAxOj{base62:50}"),

    // Databases
    row("supabase-token", "sbp_ sbp_oauth_ sbp_v0_", "_-", 40..=40, BETTERLEAKS, "sbp_oauth_{hex:40}"),
    row("neon-key", "napi_", "", 64..=64, BETTERLEAKS, "napi_{base36:64}"),
    row("supabase-key", "sb_secret_", "_-", 31..=31, BETTERLEAKS, "sb_secret_{base62:22}_{base62:8}"),
    row("planetscale-token", "pscale_tkn_ pscale_oauth_ pscale_pw_", "_-=.", 32..=64, GITLEAKS, "pscale_pw_{base62:43}"),
    row("mongodb-secret", "mdb_sa_sk_", "_-", 40..=40, BETTERLEAKS, "mdb_sa_sk_{base64url:40}"),
    row("cockroachdb-key", "CCDB1_", "_", 60..=66, BETTERLEAKS, "CCDB1_{base62:22}_{base62:40}"),
    row("elastic-key", "essu_", "_-=", 60..=255, BETTERLEAKS, "essu_{base62:100}"),
    row("pinecone-key", "pcsk_", "_", 60..=80, "Pinecone, API keys", "pcsk_{base62:6}_{base62:63}"),
    row("pinecone-key", "pckey_", "_", 32..=128, "Pinecone, Admin API", "pckey_{base62:7}_{base62:63}"),

    // Payments and shops
    row("stripe-key", "sk_live_ rk_live_ sk_test_ rk_test_ sk_prod_ rk_prod_ sk_org_live_ sk_org_test_", "", 24..=255, GITLEAKS, "sk_live_{base62:99}"),
    row("webhook-secret", "whsec_", "+/=", 32..=100, "Stripe, webhook signatures", "whsec_{base62:32}"),
    row("square-token", "sq0atp- sq0csp-", "_-", 22..=60, GITLEAKS, "sq0atp-{base62:22}"),
    row("shopify-token", "shpat_ shpca_ shppa_ shpss_", "", 32..=32, "Shopify, developer changelog", "shpat_{hex:32}"),
    row("shippo-token", "shippo_live_ shippo_test_", "", 40..=40, GITLEAKS, "shippo_live_{hex:40}"),
    row("easypost-key", "EZAK EZTK", "", 54..=54, GITLEAKS, "EZAK{base62:54}"),
    row("duffel-token", "duffel_live_ duffel_test_", "_-=", 43..=43, GITLEAKS, "duffel_live_{base64url:43}"),

    // Chat, mail and work
    row("slack-token", "xoxb- xoxp- xoxa- xoxs- xoxc- xoxe- xoxr- xwfp-", "-", 27..=255, GITLEAKS, "xoxb-8251940736-4410938275561-{base62:24}"),
    row("slack-token", "xapp-", "-", 32..=255, GITLEAKS, "xapp-1-A08KD2M4QZT-4410938275561-{hex:64}"),
    row("slack-webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", "/", 40..=100, GITLEAKS, "hooks.slack.com/services/T08KD2M4Q/B07TW9X1LPA/{base62:24}"),
    row("discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", "/_-", 70..=100, "Discord, the webhook resource", "discord.com/api/webhooks/1180394857261093847/{base64url:68}"),
    row("slack-cookie", "xoxd-", "+/%=_-", 100..=600, BETTERLEAKS, "xoxd-{base62:60}%2F{base62:70}"),
    // Each starts with the base64 of its bot's number.
    row(DISCORD, "MTA MTE MTI MTM MTQ MTU", "_-.", 56..=80, "Discord, authentication", "MTE4MDM5NDg1NzI2MTA5Mzg0Nw.G{base62:5}.{base64url:38}"),
    row("resend-key", "re_", "_", 33..=33, "Resend, API reference", "re_{base62:8}_{base62:24}"),
    row("sendgrid-key", "SG.", "_-.", 66..=66, GITLEAKS, "SG.{base62:22}.{base62:43}"),
    row("brevo-key", "xkeysib-", "-", 81..=81, GITLEAKS, "xkeysib-{hex:64}-{base62:16}"),
    row("notion-token", "ntn_", "", 46..=46, BETTERLEAKS, "ntn_{base62:46}"),
    row("linear-key", "lin_api_", "", 40..=40, GITLEAKS, "lin_api_{base62:40}"),
    row("linear-key", "lin_oauth_", "", 64..=64, "GitGuardian, detectors", "lin_oauth_{hex:64}"),
    row("figma-token", "figd_", "_-", 38..=42, BETTERLEAKS, "figd_{base64url:40}"),
    row("postman-key", "PMAK-", "-", 59..=59, GITLEAKS, "PMAK-{hex:24}-{hex:34}"),
    row("readme-key", "rdme_", "", 70..=70, GITLEAKS, "rdme_{base36:70}"),
    row("adobe-secret", "p8e-", "_-", 32..=32, GITLEAKS, "p8e-{base62:32}"),

    // Monitoring
    row("sentry-token", "sntryu_ sntrya_ sntryi_", "", 64..=64, "Sentry, its source", "sntryu_{hex:64}"),
    row("sentry-token", "sntrys_", "+/=_", 80..=500, GITLEAKS, "sntrys_eyJ{base62:120}_{base64:43}"),
    row("grafana-token", "glsa_", "_", 41..=41, "Grafana, its source", "glsa_{base62:32}_{hex:8}"),
    row("grafana-token", "glc_ eyJrIjoi", "+/=", 40..=400, GITLEAKS, "glc_eyJ{base62:20}{base64:100}="),
    row("newrelic-key", "NRAK-", "", 27..=27, GITLEAKS, "NRAK-{base32:27}"),
    row("dynatrace-token", "dt0c01. dt0s01. dt0s02. dt0s03. dt0s04. dt0s06. dt0s08. dt0s09. dt0s16.", ".", 89..=89, "Dynatrace, access tokens", "dt0c01.{base32:24}.{base32:64}"),
    row("posthog-key", "phx_ phs_ pha_ phr_", "_-", 41..=52, "PostHog, its source", "phx_{base62:47}"),

    // Vaults
    row("vault-token", "hvs. hvb. hvr.", "_-", 24..=500, GITLEAKS, "hvs.{base64url:95}"),
    row("1password-token", "ops_ ops_eyJzaWduSW5BZGRyZXNzIjoi", "+/=_-", 200..=2048, GITLEAKS, "ops_eyJ{base62:600}"),
    row("doppler-token", "dp.pt. dp.st. dp.ct. dp.sa. dp.said. dp.scim. dp.audit.", "_-.", 40..=80, "Doppler, auth token formats", "dp.pt.{base62:43}"),
    row("age-key", "AGE-SECRET-KEY- AGE-SECRET-KEY-PQ-", "", 59..=59, GITLEAKS, "AGE-SECRET-KEY-1{base32:58}"),

    // Standards
    row(JWT, "eyJ", "_-.", 40..=8192, "RFC 7519", "eyJhbGciOiJIUzI1NiJ9.eyJ{base64url:60}.{base64url:43}"),
    // How a private key begins in base64, as a kubeconfig or a Kubernetes secret holds it.
    row(ENCODED, "LS0tLS1CRUdJTi", "+/=", 100..=8192, "RFC 7468", "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1D{encoded:90}"),
    // The same for Docker's logins, and for the URLs of PostgreSQL, MySQL, MongoDB, Redis and AMQP.
    row(ENCODED, "eyJhdXRocyI6 cG9zdGdyZX bXlzcWw6Ly bW9uZ29kY cmVkaXM6Ly YW1xcDovL", "+/=", 16..=8192, "Kubernetes, Secrets", "cG9zdGdyZXM6Ly9hcHA6{encoded:24}QGRiL2FwcA=="),
];

/// Each prefix, with its format.
pub fn prefixes() -> impl Iterator<Item = (&'static str, &'static Format)> {
    FORMATS.iter().flat_map(|format| format.prefixes.split(' ').map(move |prefix| (prefix, format)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::token;
    use crate::search::text::Text;
    use crate::testing::{BASE62, Random, marked};

    #[test]
    fn each_example_is_found_whole_under_its_label_and_is_withheld() {
        let mut random = Random(1);
        for format in FORMATS {
            let example = random.fill(format.example);
            let prefix = format.prefixes.split(' ').find(|prefix| example.starts_with(prefix));
            let shown = if prefix.unwrap().ends_with('/') { prefix.unwrap() } else { "" };
            let expected = format!("see {shown}«{}». And", example.strip_prefix(shown).unwrap());
            assert_eq!(marked(&format!("see {example}. And"), false), expected);
            assert_eq!(token::at(Text::whole(&example), 0).unwrap().unwrap().label, format.label);
            assert!(
                crate::variables::in_value("A", &example).is_some() && !format.source.is_empty(),
                "{example}"
            );
        }
    }

    /// A row has one example, and a vendor may have many kinds of token.
    #[test]
    fn other_kinds_of_a_vendors_token_are_found_whole() {
        let jwt = "eyJhbGciOiJFZERTQSJ9.eyJ{base64url:400}.{base64url:86}";
        let shapes = [
            ("hf_oauth_ hf_jwt_ glcbt- bkaj_ bkjat_", jwt),
            ("fpk_", "{base62:30}"),
            ("cfast_", "{base62:48}"),
            ("nfc_ nfo_ nfu_ nfb_", "{base62:36}"),
            ("glrtr- glwt-", "{base64url:40}.01.{base36:9}"),
            ("ATCTT3", "{base64url:177}={hex:8}"),
            ("bkua_ bkaa_ bkar_ bkct_ bkpat_ bkps_", "{base62:8}.{base62:64}"),
            ("pypi-AgEIcHlwaS5vcmc", "{base64url:1500}"),
            ("sbp_v0_", "{hex:40}"),
            ("pckey_", "{base62:7}_{base62:63}"),
            ("sk_org_live_ sk_org_test_", "{base62:99}"),
            ("xwfp-", "8251940736-4410938275561-{hex:32}"),
            ("lin_oauth_ sntrya_ sntryi_", "{hex:64}"),
            ("dt0s01. dt0s16.", "{base32:24}.{base32:64}"),
            ("phs_ pha_ phr_", "{base62:44}"),
            ("AGE-SECRET-KEY-PQ-", "1{base32:58}"),
        ];
        let mut random = Random(3);
        let mut missed = Vec::new();
        for (prefixes, body) in shapes {
            for prefix in prefixes.split(' ') {
                let token = format!("{prefix}{}", random.fill(body));
                if marked(&format!("see {token} and"), false) != format!("see «{token}» and") {
                    missed.push(prefix);
                }
            }
        }
        assert!(missed.is_empty(), "{missed:?}");
    }

    #[test]
    fn tokens_drawn_from_the_whole_alphabet_are_found() {
        let mut random = Random(2);
        for (prefix, format) in
            prefixes().filter(|(_, format)| ![JWT, DISCORD, ENCODED].contains(&format.label))
        {
            let alphabet = BASE62.to_owned() + &format.symbols.replace(['=', '%'], "");
            let lengths = [*format.length.start(), *format.length.end().min(&300)];
            let missed = (0..200).filter(|draw| {
                let token = format!("{prefix}{}z", random.of(&alphabet, lengths[draw % 2] - 1));
                !marked(&format!(" {token} "), false).ends_with("z» ")
            });
            // A short body may read as words by chance.
            assert!(missed.count() <= if lengths[0] < 24 { 6 } else { 1 }, "{prefix}");
        }
    }

    #[test]
    fn a_sample_with_one_letter_for_a_body_stays() {
        for (prefix, format) in prefixes() {
            let sample = format!("{prefix}{}", "x".repeat(*format.length.start()));
            let has_encoded_prefix = prefix.len() > 16;
            assert!(has_encoded_prefix || marked(&sample, true) == sample, "{sample}");
        }
    }
}
