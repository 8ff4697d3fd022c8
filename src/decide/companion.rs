//! Companion variables: a second variable that a child gets when a secret is withheld, because no
//! value of the secret's own variable both stops the tool's fallback and is safe to use.

use std::sync::LazyLock;

use detect::names::name_set::NameSet;

use super::stand_in::STAND_IN;
use crate::source::Case;

#[derive(Clone, Debug, PartialEq)]
pub struct Companion {
    pub name: &'static str,
    pub text: String,
    /// Whether the variable is a space-separated list, to which `text` is prepended. Otherwise `text`
    /// is the whole value, and applies only if the variable is unset.
    pub is_list_item: bool,
}

#[derive(Clone, Copy)]
enum Tool {
    Gh,
    GhEnterprise,
    HuggingFace,
    Pip,
    Terraform,
    Uv,
}

/// The variables that add arguments to each subcommand of Terraform and OpenTofu that reads inputs.
#[rustfmt::skip]
const TERRAFORM_ARGUMENTS: &[&str] = &[
    "TF_CLI_ARGS_apply", "TF_CLI_ARGS_console", "TF_CLI_ARGS_destroy", "TF_CLI_ARGS_import",
    "TF_CLI_ARGS_plan", "TF_CLI_ARGS_refresh", "TF_CLI_ARGS_test",
];

/// The names and patterns whose withholding makes each tool fall back.
#[rustfmt::skip]
const TRIGGERS: &[(Tool, &[&str])] = &[
    (Tool::Gh, &["GITHUB_TOKEN"]),
    (Tool::GhEnterprise, &["GITHUB_ENTERPRISE_TOKEN"]),
    (Tool::HuggingFace, &["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]),
    (Tool::Pip, &["PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_INDEX_URL"]),
    (Tool::Terraform, &["TF_CLI_ARGS", "TF_VAR_*"]),
    (Tool::Terraform, TERRAFORM_ARGUMENTS),
    (Tool::Uv, &["UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_INDEX", "UV_INDEX_URL"]),
    (Tool::Uv, &["UV_INDEX_*_PASSWORD", "UV_INDEX_*_USERNAME"]),
];

static TOOLS: LazyLock<NameSet<Tool>> = LazyLock::new(|| {
    let items = TRIGGERS.iter().flat_map(|&(tool, names)| names.iter().map(move |&it| (it, tool)));
    NameSet::of(Case::Ignored, items)
});

/// Returns the companions of the variable `withheld_name`. Most variables have none.
pub fn get_companions(withheld_name: &str) -> Vec<Companion> {
    let Some(tool) = TOOLS.find(withheld_name) else { return Vec::new() };
    let default = |name, text: &str| Companion { name, text: text.into(), is_list_item: false };
    let list_item = |name, text| Companion { name, text, is_list_item: true };
    // The tool prints this file name in its error, which thus names the withheld variable.
    let missing_file = format!("{withheld_name}.{STAND_IN}");
    match tool {
        // Installers that work without a token read `GITHUB_TOKEN`, and a stand-in there would stop
        // them. Only `gh` reads `GH_TOKEN`, and prefers it.
        Tool::Gh => vec![default("GH_TOKEN", STAND_IN)],
        Tool::GhEnterprise => vec![default("GH_ENTERPRISE_TOKEN", STAND_IN)],
        // An invalid token would be sent with requests for public models too. With an empty token
        // file, the client is anonymous. Source: huggingface_hub's page on environment variables.
        Tool::HuggingFace => vec![default("HF_TOKEN_PATH", "/dev/null")],
        // pip skips an index that refuses it, and takes a package of that name from another. The
        // constraint stops every install, and `PIP_NO_INDEX` stops `pip index` and pip-compile.
        Tool::Pip => vec![list_item("PIP_CONSTRAINT", missing_file), default("PIP_NO_INDEX", "1")],
        // An unset input takes its default, and a stand-in would be applied as the real value.
        Tool::Terraform => {
            let argument = format!("-var-file={missing_file}");
            TERRAFORM_ARGUMENTS.iter().map(|name| list_item(name, argument.clone())).collect()
        }
        // uv skips an index that answers 404 or does not exist, but stops at ENOTDIR. An added index
        // leaves `uv.lock` valid, so `uv run` still works where nothing has to be resolved.
        Tool::Uv => vec![list_item("UV_INDEX", format!("file:///dev/null/{missing_file}"))],
    }
}
