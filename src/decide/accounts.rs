//! The credentials that select an account. If one is unset, its tool uses a stored login instead.
//!
//! These were checked, and have no row:
//!
//! - `GITHUB_TOKEN` and `HF_TOKEN`: a stand-in would stop anonymous use. See `companion.rs`.
//! - `SENTRY_AUTH_TOKEN`: without it, Sentry's bundler plugin skips its upload and the build goes on.
//! - `ANTHROPIC_API_KEY`: Claude Code prefers it to a subscription (support.claude.com, article
//!   12304248). But Pi and other programs select a provider by which key is set.

use std::sync::LazyLock;

use detect::names::name_set::NameSet;

use crate::source::Case;

/// Each row has names or patterns, and the source that documents the variable and the stored login.
#[rustfmt::skip]
const ACCOUNT_CREDENTIALS: &[(&str, &str)] = &[
    ("ARM_CLIENT_SECRET", "hashicorp/terraform-provider-azurerm, website/docs/index.html.markdown"),
    ("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY", "docs.aws.amazon.com/cli/latest/userguide/cli-configure-envvars.html"),
    ("AWS_BEARER_TOKEN_BEDROCK", "botocore, handlers.py, _should_prefer_bearer_auth"),
    ("AZURE_CLIENT_SECRET", "Azure/azure-sdk-for-js, defaultAzureCredential.ts"),
    ("CARGO_REGISTRY_TOKEN CARGO_REGISTRIES_*_TOKEN", "cargo-yank(1), --token"),
    ("CLAUDE_CODE_OAUTH_TOKEN", "Claude Code's authentication page, as quoted in anthropics/claude-code#52203"),
    ("CLOUDFLARE_API_KEY CLOUDFLARE_API_TOKEN CF_API_KEY CF_API_TOKEN", "cloudflare/workers-sdk, wrangler's auth-variables.ts"),
    ("CLOUDSDK_AUTH_ACCESS_TOKEN", "gcloud, googlecloudsdk/core/credentials/store.py"),
    ("CONVEX_DEPLOY_KEY", "docs.convex.dev/cli/deploy-key-types"),
    ("DATABRICKS_TOKEN", "docs.databricks.com/en/dev-tools/auth/unified-auth.html"),
    ("DIGITALOCEAN_ACCESS_TOKEN", "doctl's README, on authentication contexts"),
    ("DOPPLER_TOKEN", "docs.doppler.com/docs/environment-based-configuration"),
    ("EXPO_TOKEN", "docs.expo.dev/accounts/programmatic-access"),
    ("FIREBASE_TOKEN", "firebase/firebase-tools, src/requireAuth.ts"),
    ("FLY_ACCESS_TOKEN FLY_API_TOKEN", "superfly/flyctl, internal/config/config.go"),
    ("GEM_HOST_API_KEY", "RubyGems, gemcutter_utilities.rb, api_key"),
    ("GH_ENTERPRISE_TOKEN GH_TOKEN", "gh help environment"),
    ("GITLAB_TOKEN", "glab's README, on environment variables"),
    ("GOOGLE_CREDENTIALS GOOGLE_CLOUD_KEYFILE_JSON GCLOUD_KEYFILE_JSON GOOGLE_OAUTH_ACCESS_TOKEN", "hashicorp/terraform-provider-google, provider_reference.html.markdown"),
    ("HCLOUD_TOKEN", "hetznercloud/cli, docs/reference/configuration.md"),
    ("HEROKU_API_KEY", "heroku/heroku-cli-command, src/api-client.ts"),
    ("MODAL_TOKEN_ID MODAL_TOKEN_SECRET", "modal.com/docs/reference/modal.config"),
    ("NETLIFY_AUTH_TOKEN", "netlify-cli 2.69.2, src/utils/command.js, getToken"),
    ("OP_SERVICE_ACCOUNT_TOKEN", "developer.1password.com/docs/service-accounts/use-with-1password-cli"),
    ("PULUMI_ACCESS_TOKEN", "pulumi.com/docs/iac/cli/environment-variables"),
    ("RAILWAY_API_TOKEN RAILWAY_TOKEN", "docs.railway.com/cli/login"),
    ("STRIPE_API_KEY", "stripe/stripe-cli, pkg/config/profile.go, GetAPIKey"),
    ("SUPABASE_ACCESS_TOKEN", "supabase/cli, internal/utils/access_token.go"),
    ("TF_TOKEN_*", "hashicorp/terraform, internal/command/cliconfig/credentials.go, ForHost"),
    ("TWINE_PASSWORD", "pypa/twine, docs/index.rst"),
    ("VAULT_TOKEN", "hashicorp/vault, website/content/docs/commands/index.mdx"),
    ("VERCEL_TOKEN", "vercel-labs/agent-skills, skills/vercel-cli-with-tokens/SKILL.md"),
    ("WANDB_API_KEY", "docs.coreweave.com/products/wandb/ref/cli/wandb-login"),
];

static ACCOUNT_NAMES: LazyLock<NameSet<()>> = LazyLock::new(|| {
    let items = ACCOUNT_CREDENTIALS.iter().flat_map(|(names, _)| names.split(' '));
    NameSet::of(Case::Ignored, items.map(|item| (item, ())))
});

pub fn selects_account(name: &str) -> bool {
    ACCOUNT_NAMES.find(name).is_some()
}
