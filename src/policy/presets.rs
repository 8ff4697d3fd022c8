//! The presets. Names come from each tool's own documentation, and each line says why it is there.

#[derive(Debug, PartialEq)]
pub struct Preset {
    pub name: &'static str,
    /// What a child can do with it.
    pub grants: &'static str,
    /// Whether the model's shell gets it unasked. Those that hand over a capability are off.
    pub by_default: bool,
    /// Whether its patterns stop opaque values too.
    pub is_strict: bool,
    /// Names and patterns, separated by spaces, with their reason.
    pub entries: &'static [(&'static str, &'static str)],
}

impl Preset {
    pub fn items(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().flat_map(|(items, _)| items.split(' '))
    }
}

/// The preset that goes by shape. It comes last, so any other decides first.
pub const SETTINGS: &str = "settings";

#[rustfmt::skip]
pub static PRESETS: [Preset; 22] = [
    Preset { name: "proxy", grants: "the network through your proxy", by_default: true, is_strict: false, entries: &[
        ("HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY", "the proxy for each protocol"),
        ("http_proxy https_proxy ftp_proxy all_proxy", "the same, as curl and wget prefer them"),
        ("NO_PROXY no_proxy", "hosts to reach directly"),
        ("NODE_USE_ENV_PROXY", "makes Node's own fetch use the proxy"),
    ]},
    Preset { name: "certs", grants: "TLS behind a private certificate authority", by_default: true, is_strict: false, entries: &[
        ("SSL_CERT_FILE SSL_CERT_DIR", "OpenSSL, and what follows it: Python, Ruby, Go"),
        ("NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA", "Node"),
        ("DENO_CERT DENO_TLS_CA_STORE", "Deno"),
        ("CURL_CA_BUNDLE", "curl"),
        ("GIT_SSL_CAINFO GIT_SSL_CAPATH GIT_PROXY_SSL_CAINFO", "git"),
        ("REQUESTS_CA_BUNDLE PIP_CERT", "Python's requests, and pip"),
        ("npm_config_cafile NPM_CONFIG_CAFILE", "npm"),
        ("CARGO_HTTP_CAINFO", "cargo"),
        ("AWS_CA_BUNDLE", "the AWS command line and SDKs"),
        ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "gRPC"),
        ("NIX_SSL_CERT_FILE", "Nix"),
    ]},
    Preset { name: "ssh", grants: "use of your ssh keys, to log in and to sign", by_default: false, is_strict: false, entries: &[
        ("SSH_AUTH_SOCK SSH_AGENT_PID", "the agent that holds the keys"),
        ("SSH_ASKPASS SSH_ASKPASS_REQUIRE", "asks for a passphrase away from the terminal"),
        ("GIT_SSH GIT_SSH_COMMAND GIT_SSH_VARIANT", "which ssh, and so which key, git uses"),
    ]},
    Preset { name: "desktop", grants: "your screen, clipboard, browser and keyring", by_default: false, is_strict: false, entries: &[
        ("DISPLAY XAUTHORITY", "the X server, and the right to use it"),
        ("WAYLAND_DISPLAY XDG_RUNTIME_DIR", "the Wayland socket, and the folder of the session's sockets"),
        ("DBUS_SESSION_BUS_ADDRESS", "the keyring and notifications"),
        ("BROWSER XDG_CURRENT_DESKTOP XDG_SESSION_TYPE DESKTOP_SESSION", "how xdg-open picks a program"),
        ("WSL_INTEROP WSL_DISTRO_NAME", "opens Windows programs from WSL"),
    ]},
    Preset { name: "xdg", grants: "configuration and caches where you keep them", by_default: true, is_strict: false, entries: &[
        ("XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME", "your own folders"),
        ("XDG_CONFIG_DIRS XDG_DATA_DIRS", "the system's folders"),
    ]},
    Preset { name: "locale", grants: "your time zone and languages", by_default: true, is_strict: false, entries: &[
        ("TZ TZDIR", "the time zone, and where zones are defined"),
        ("LANGUAGE", "the order of languages for messages"),
        ("LOCPATH LOCALE_ARCHIVE", "where locales are defined"),
    ]},
    Preset { name: "git", grants: "your git identity and settings", by_default: true, is_strict: false, entries: &[
        ("GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE EMAIL", "who wrote a commit"),
        ("GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE", "who made it"),
        ("GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM", "which files hold the settings"),
        ("GIT_CONFIG_COUNT GIT_CONFIG_KEY_* GIT_CONFIG_VALUE_*", "settings without a file; all pass or none"),
        ("GIT_CEILING_DIRECTORIES GIT_DISCOVERY_ACROSS_FILESYSTEM", "how far git looks for a repository"),
        ("GIT_TERMINAL_PROMPT GIT_EDITOR GIT_PAGER GIT_MERGE_AUTOEDIT", "whether git waits for a person"),
        ("GIT_OPTIONAL_LOCKS GIT_LFS_SKIP_SMUDGE", "work that git may skip"),
    ]},
    Preset { name: "node", grants: "your Node settings and package registry", by_default: true, is_strict: false, entries: &[
        ("NODE_ENV NODE_PATH NODE_NO_WARNINGS NODE_COMPILE_CACHE", "how Node runs and finds modules"),
        ("npm_config_* NPM_CONFIG_*", "npm's settings, the registry among them"),
        ("PNPM_HOME pnpm_config_* PNPM_CONFIG_*", "pnpm's folder and settings"),
        ("YARN_* COREPACK_*", "Yarn's and Corepack's settings"),
        ("BUN_INSTALL BUN_INSTALL_CACHE_DIR BUN_CONFIG_REGISTRY", "Bun's folders and registry"),
        ("DENO_DIR DENO_INSTALL_ROOT", "Deno's folders"),
    ]},
    Preset { name: "python", grants: "your Python environment and package index", by_default: true, is_strict: false, entries: &[
        ("PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE PYTHONSAFEPATH", "where imports come from"),
        ("PYTHONUTF8 PYTHONIOENCODING PYTHONUNBUFFERED", "how text is read and written"),
        ("PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX PYTHONHASHSEED", "byte code and hashing"),
        ("VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV CONDA_EXE MAMBA_ROOT_PREFIX", "the active environment"),
        ("CONDA_* __CONDA_SHLVL_* CONDARC", "the rest of a conda activation, and conda's settings"),
        ("_CE_CONDA _CE_M _CONDA_EXE _CONDA_ROOT MAMBA_EXE", "how the shell calls conda and mamba"),
        ("PIP_* PIPX_* UV_* POETRY_*", "installers' settings, the index among them"),
    ]},
    Preset { name: "rust", grants: "your Rust toolchain and build settings", by_default: true, is_strict: false, entries: &[
        ("RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTUP_DIST_SERVER RUSTUP_UPDATE_ROOT", "which toolchain runs, and its source"),
        ("CARGO_HOME CARGO_*", "cargo's folder and settings"),
        ("RUSTFLAGS RUSTDOCFLAGS RUSTC RUSTDOC RUSTC_WRAPPER", "how code is compiled; a change rebuilds everything"),
        ("RUST_BACKTRACE RUST_LOG", "how much a program reports"),
    ]},
    Preset { name: "go", grants: "your Go toolchain and module proxy", by_default: true, is_strict: false, entries: &[
        ("GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOTMPDIR GOENV", "Go's folders and settings file"),
        ("GOPROXY GONOPROXY GOPRIVATE GOSUMDB GONOSUMDB GOVCS", "where modules come from, and which are private"),
        ("GOFLAGS GOOS GOARCH GOTOOLCHAIN GOWORK GO111MODULE GOEXPERIMENT", "how code is built"),
        ("CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS", "how C is built in"),
    ]},
    Preset { name: "java", grants: "your JDK, Maven and Gradle", by_default: true, is_strict: false, entries: &[
        ("JAVA_HOME CLASSPATH JAVA_OPTS", "which JDK runs, with which classes and options"),
        ("MAVEN_HOME MAVEN_OPTS MAVEN_ARGS", "Maven"),
        ("GRADLE_HOME GRADLE_USER_HOME GRADLE_OPTS", "Gradle"),
        ("ANDROID_HOME ANDROID_SDK_ROOT", "the Android SDK"),
    ]},
    Preset { name: "version-managers", grants: "tools installed by a version manager", by_default: true, is_strict: false, entries: &[
        ("NVM_DIR NVM_BIN NVM_INC NVM_HOME NVM_SYMLINK", "nvm, and nvm for Windows"),
        ("NVM_NODEJS_ORG_MIRROR", "where nvm downloads Node from"),
        ("FNM_DIR FNM_MULTISHELL_PATH", "fnm"),
        ("MISE_DATA_DIR MISE_*", "mise's folders, settings and chosen versions"),
        ("ASDF_DATA_DIR ASDF_*", "asdf's folders, settings and chosen versions"),
        ("VOLTA_HOME", "Volta"),
        ("PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION SDKMAN_DIR", "pyenv, rbenv and SDKMAN!"),
        ("NIX_PATH NIX_PROFILES NIX_REMOTE NIX_CONF_DIR IN_NIX_SHELL", "Nix"),
        ("NIX_LD NIX_LD_LIBRARY_PATH", "runs prebuilt programs on NixOS"),
    ]},
    Preset { name: "pi", grants: "a child Pi that behaves like its parent", by_default: true, is_strict: false, entries: &[
        ("AI_AGENT PI_CODING_AGENT", "tell a tool that an agent is running it"),
        ("PI_OFFLINE PI_SKIP_VERSION_CHECK PI_TELEMETRY", "whether Pi goes online unasked"),
        ("PI_PACKAGE_DIR PI_CODING_AGENT_SESSION_DIR", "where Pi and its sessions are"),
        ("PI_CACHE_RETENTION", "how long a provider keeps the prompt cache"),
    ]},
    Preset { name: "windows", grants: "what Windows programs expect to find", by_default: true, is_strict: false, entries: &[
        ("PATHEXT ComSpec PSModulePath", "how commands and PowerShell modules are found"),
        ("SystemRoot SystemDrive windir", "Windows itself; sockets fail without it"),
        ("USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA", "your folders"),
        ("ProgramData ALLUSERSPROFILE PUBLIC", "shared folders"),
        ("ProgramFiles ProgramFiles(x86) ProgramFiles(Arm) ProgramW6432", "installed programs"),
        ("CommonProgramFiles CommonProgramFiles(x86) CommonProgramW6432", "their shared parts"),
        ("USERNAME USERDOMAIN COMPUTERNAME LOGONSERVER", "who and where you are"),
        ("OS PROCESSOR_ARCHITECTURE PROCESSOR_ARCHITEW6432 NUMBER_OF_PROCESSORS", "what build scripts ask of the machine"),
        ("MSYSTEM", "which toolchain Git Bash uses"),
    ]},
    Preset { name: "cloud", grants: "the account, cluster and daemon that you chose", by_default: true, is_strict: true, entries: &[
        ("AWS_PROFILE AWS_DEFAULT_PROFILE AWS_REGION AWS_DEFAULT_REGION", "which AWS account and region"),
        ("AWS_CONFIG_FILE AWS_ENDPOINT_URL AWS_*", "AWS's files, endpoints and other settings"),
        ("CLOUDSDK_CONFIG CLOUDSDK_ACTIVE_CONFIG_NAME CLOUDSDK_*", "gcloud's configuration, and each property of it"),
        ("GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT GOOGLE_*", "Google's project and region, and the path of a key file"),
        ("*_EMULATOR_HOST", "a local emulator in place of Google's service"),
        ("AZURE_CONFIG_DIR AZURE_SUBSCRIPTION_ID AZURE_TENANT_ID", "which Azure subscription"),
        ("AZURE_CLOUD_NAME AZURE_AUTHORITY_HOST AZURE_STORAGE_ACCOUNT", "which Azure cloud and storage account"),
        ("AZURE_CORE_* AZURE_DEFAULTS_*", "the settings and default group of az"),
        ("KUBECONFIG KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT", "which cluster"),
        ("KUBE_CTX KUBE_CONFIG_PATH KUBE_*", "which cluster Terraform changes"),
        ("HELM_* MINIKUBE_HOME MINIKUBE_PROFILE", "Helm's context and namespace, and minikube's"),
        ("DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_API_VERSION", "which Docker daemon"),
        ("DOCKER_CERT_PATH DOCKER_TLS DOCKER_TLS_VERIFY", "how to reach it"),
        ("DOCKER_DEFAULT_PLATFORM DOCKER_BUILDKIT BUILDX_BUILDER BUILDKIT_HOST", "what builds an image, and for what"),
        ("COMPOSE_* CONTAINER_HOST CONTAINER_CONNECTION", "Compose's project and files, and Podman's daemon"),
        ("TF_WORKSPACE TF_DATA_DIR TF_CLI_CONFIG_FILE TF_CLI_ARGS TF_CLI_ARGS_*", "Terraform's workspace and arguments"),
        ("TF_CLOUD_* TF_PLUGIN_CACHE_DIR TF_IN_AUTOMATION TF_INPUT TF_LOG", "its organisation and settings"),
        ("ARM_SUBSCRIPTION_ID ARM_TENANT_ID ARM_ENVIRONMENT", "the subscription that Terraform changes"),
        ("GH_HOST GH_REPO GH_CONFIG_DIR GH_PROMPT_DISABLED GH_PAGER", "gh's host, repository and account"),
    ]},
    Preset { name: "c", grants: "your C compiler, flags and libraries", by_default: true, is_strict: true, entries: &[
        ("CC CXX CPP FC AS AR LD NM RANLIB STRIP OBJCOPY", "which tools build"),
        ("CFLAGS CXXFLAGS CPPFLAGS FFLAGS LDFLAGS LDLIBS LIBS ARCHFLAGS", "their flags"),
        ("CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH", "where headers and libraries are"),
        ("MAKEFLAGS DESTDIR CONFIG_SITE ACLOCAL_PATH SOURCE_DATE_EPOCH", "make and autotools"),
        ("PKG_CONFIG PKG_CONFIG_*", "pkg-config"),
        ("CMAKE_* CTEST_* CCACHE_* VCPKG_ROOT CONAN_HOME", "CMake, ccache and package managers"),
        ("SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET", "the macOS SDK"),
        ("INCLUDE LIB LIBPATH", "where MSVC finds headers and libraries"),
        ("NIX_CC NIX_CC_* NIX_BINTOOLS NIX_BINTOOLS_* NIX_PKG_CONFIG_*", "Nix's wrappers around the tools"),
        ("NIX_CFLAGS_* NIX_LDFLAGS NIX_LDFLAGS_FOR_TARGET NIX_HARDENING_ENABLE NIX_STORE", "the flags that they add"),
        ("CUDA_HOME CUDA_PATH CUDACXX CUDAARCHS CUDA_VISIBLE_DEVICES CUDA_*", "which CUDA, and which GPUs"),
    ]},
    Preset { name: "ruby", grants: "your Ruby, gems and Bundler settings", by_default: true, is_strict: true, entries: &[
        ("GEM_HOME GEM_PATH GEM_SPEC_CACHE GEMRC RUBYGEMS_HOST", "where gems are, and where they are pushed"),
        ("RUBYLIB RUBYOPT", "what Ruby loads"),
        ("BUNDLE_GEMFILE BUNDLE_PATH BUNDLE_BIN BUNDLE_APP_CONFIG BUNDLE_USER_HOME BUNDLE_USER_CONFIG", "Bundler's files; never BUNDLE_* as a whole, which holds credentials"),
        ("BUNDLE_WITH BUNDLE_WITHOUT BUNDLE_ONLY BUNDLE_FROZEN BUNDLE_DEPLOYMENT BUNDLE_JOBS", "what it installs, and how"),
        ("BUNDLE_BUILD__* BUNDLE_LOCAL__* BUNDLE_MIRROR__* BUNDLE_FORCE_RUBY_PLATFORM", "where gems come from, and how they are built"),
        ("RAILS_ENV RACK_ENV", "which environment of an application"),
    ]},
    Preset { name: "dotnet", grants: "your .NET SDK and NuGet folders", by_default: true, is_strict: true, entries: &[
        ("DOTNET_ROOT DOTNET_*", "which SDK runs, and its settings"),
        ("ASPNETCORE_ENVIRONMENT ASPNETCORE_URLS", "which environment of an application, and its address"),
        ("NUGET_PACKAGES NUGET_HTTP_CACHE_PATH NUGET_FALLBACK_PACKAGES", "NuGet's folders"),
        ("MSBuildSDKsPath MSBUILDDISABLENODEREUSE", "MSBuild"),
    ]},
    Preset { name: "ci", grants: "which job, commit and pull request is being built", by_default: true, is_strict: true, entries: &[
        ("GITHUB_ACTIONS GITHUB_SHA GITHUB_WORKFLOW_SHA GITHUB_*", "the job, on GitHub Actions"),
        ("RUNNER_OS RUNNER_ARCH RUNNER_NAME RUNNER_TEMP RUNNER_TOOL_CACHE RUNNER_DEBUG RUNNER_ENVIRONMENT", "its runner"),
        ("GITLAB_CI GITLAB_USER_* CI_*", "the job, on GitLab"),
        ("CI_COMMIT_SHA CI_COMMIT_BEFORE_SHA CI_MERGE_REQUEST_DIFF_BASE_SHA", "its commits, which a pattern would stop as random"),
        ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "the same, for a merge request"),
    ]},
    Preset { name: "shell", grants: "your editor, pager, terminal and loader options", by_default: true, is_strict: true, entries: &[
        ("SHLVL", "without it, bash may read .bashrc and export what that does"),
        ("PWD OLDPWD", "where you are, by the name that you took there"),
        ("EDITOR VISUAL PAGER MANPAGER LESS MANPATH INFOPATH", "what edits and shows text"),
        ("TERMINFO TERMINFO_DIRS TERM_PROGRAM TERM_PROGRAM_VERSION CLICOLOR CLICOLOR_FORCE", "the terminal"),
        ("GNUPGHOME GPG_TTY", "which keyring signs, and where gpg asks"),
        ("DO_NOT_TRACK *_TELEMETRY_DISABLED *_TELEMETRY_OPTOUT *DISABLE_TELEMETRY *_NO_ANALYTICS", "telemetry that you turned off"),
        ("CHECKPOINT_DISABLE SCARF_ANALYTICS SAM_CLI_TELEMETRY NG_CLI_ANALYTICS GH_NO_UPDATE_NOTIFIER", "the same, by other names"),
        ("LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH", "where libraries are; a shell could export these itself"),
        ("NODE_OPTIONS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS PERL5LIB", "the same, for runtimes"),
    ]},
    Preset { name: "settings", grants: "every variable that looks like a plain setting", by_default: true, is_strict: true, entries: &[
        ("*", "by shape: whatever no guard stops, but not what ssh and desktop grant"),
    ]},
];
