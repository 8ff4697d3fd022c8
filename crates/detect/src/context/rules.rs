//! The table of context rules.

use std::sync::LazyLock;

use self::Syntax::{AfterName, AtKeyword, NearName, OnCommandLine, Selected};
use self::Takes::{AnyText, Chosen, Format, Login, MixedCaseToken, RandomToken, RandomValue};
use super::assignment::{self, Assignment, Opening};
use super::command::Position::{self, AfterUser, Last, Next};
use super::command::after_echo;
use super::name::Name;
use super::{Found, Outcome, beside, column, login, mnemonic, sql_rows, web, web_key};
use crate::{Span, Text};

pub struct Rule {
    /// What `/child-env masked` and `check --json` show.
    pub id: &'static str,
    /// One line for the table in `docs/rules.md`.
    #[cfg_attr(not(test), allow(dead_code))]
    pub description: &'static str,
    pub takes: Takes,
    pub syntax: Syntax,
    /// An example that this rule must match, with `«` and `»` around the secret.
    #[cfg_attr(not(test), allow(dead_code))]
    pub matches: &'static str,
    /// A similar text that every rule must leave alone.
    #[cfg_attr(not(test), allow(dead_code))]
    pub leaves: &'static str,
}

/// What counts as a secret in a rule's place, from least to most. `shapes.rs` defines these. A random
/// value is *sure*, and any other *doubtful*.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Takes {
    /// The name may also be an id's, so a hash or a UUID does not count.
    MixedCaseToken,
    /// Prose and code go on there with any word.
    RandomToken,
    /// Also a generated password, with its symbols.
    RandomValue,
    /// Also, under a password's name, one that a person chose.
    Chosen,
    /// The syntax can only mean a password, which may then have spaces.
    Login,
    /// Even plain words.
    AnyText,
    /// What has the shape that the rule's vendor gives it.
    Format,
}

pub enum Syntax {
    /// A value follows a credential's name. The first such rule that applies decides.
    AfterName { applies: fn(&Assignment) -> bool },
    /// A credential's name has no secret right after it, so the rule looks around it.
    NearName { read: fn(Text, &Name, Opening, &mut Found) -> Outcome },
    /// Code that starts at a name applies the rule itself, with `Found::select_rule`.
    Selected,
    /// The rule reads on from any of its keywords. The search slows down at each occurrence of a
    /// keyword's first four bytes, so a keyword omits a common start, as `ngData` does.
    AtKeyword { keywords: &'static [&'static str], read: fn(Text, Span, &mut Found) -> Outcome },
    /// A flag gives a password to one of these clients. With no clients, the flag is enough.
    OnCommandLine {
        flags: &'static [&'static str],
        clients: &'static [&'static str],
        position: Position,
    },
}

impl Rule {
    /// The words at which the search stops for this rule alone.
    pub fn keywords(&self) -> &'static [&'static str] {
        match self.syntax {
            AtKeyword { keywords, .. } => keywords,
            OnCommandLine { flags, .. } => flags,
            AfterName { .. } | NearName { .. } | Selected => &[],
        }
    }
}

const MYSQL: &[&str] = &["mysql", "mariadb"];
const TAKE_DASH_P: &[&str] =
    &["mongo", "sshpass", " login ", "mosquitto_", "rabbitmqadmin", "7z ", "twine "];

/// The row that takes any value after a name.
pub const SETTING: Rule = Rule {
    id: "setting",
    description: "A value after a credential name and a separator, in any other syntax",
    takes: Chosen,
    syntax: AfterName { applies: |_| true },
    matches: "db_password: «Harbour#Lane42»",
    leaves: "db_password: Harbour Lane",
};

pub const UNQUOTED_KEY: Rule = Rule {
    id: "unquoted-key",
    description: "An unquoted generated key with symbols, such as Django's",
    takes: RandomValue,
    syntax: Selected,
    matches: "SECRET_KEY=«{base36:14}#{base36:10}&ab={base36:8}({base36:12})»",
    leaves: "SECRET_KEY=load_from_environment(settings)+suffix",
};

pub const ESCAPED_SETTING: Rule = Rule {
    id: "escaped-setting",
    description: "A token after a credential name, where the quotes or the separator are URL, HTML or JSON escapes",
    takes: RandomToken,
    syntax: Selected,
    matches: "next=%2Fcb%3Faccess_token%3D«{base62:32}»%26a%3D1",
    leaves: "next=%2Fcb%3Fpage_token%3D{base62:32}",
};

pub const NESTED_KEY: Rule = Rule {
    id: "nested-key",
    description: "The field `key` of an object with a name such as `Jwt` or `stripe`",
    takes: RandomValue,
    syntax: Selected,
    matches: r#""Jwt": { "Key": "«{hex:32}»" }"#,
    leaves: r#""Upload": { "Key": "{hex:32}" }"#,
};

pub const AMBIGUOUS_NAME: Rule = Rule {
    id: "ambiguous-name",
    description: "A long mixed-case token under a name such as `acme_key` or `DB_PASSWORD_REPLICA`",
    takes: MixedCaseToken,
    syntax: Selected,
    matches: "acme_key='«{base62:30}»'",
    leaves: "object_key='{base62:30}'",
};

pub static RULES: &[Rule] = &[
    // A name, and then its value
    UNQUOTED_KEY,
    Rule {
        id: "constructor",
        description: "A token that a constructor wraps, after a credential name",
        takes: RandomToken,
        syntax: AfterName { applies: |at| at.has_unknown_wrapper },
        matches: r#"token: Mutex { data: "«{base62:32}»" }"#,
        leaves: r#"password: Field("Harbour#Lane42")"#,
    },
    Rule {
        id: "next-line",
        description: "A token on the line after a credential name, or after a type annotation",
        takes: RandomToken,
        syntax: AfterName { applies: |at| at.is_on_next_line || at.has_type && !at.is_quoted },
        matches: "token:\n  «{base62:32}»",
        leaves: "password:\n  Harbour#Lane42",
    },
    Rule {
        id: "list",
        description: "The items of a list that is assigned to a credential name",
        takes: RandomValue,
        syntax: AfterName { applies: |at| at.is_list },
        matches: r#"passwords = ["«{base62:8}!{base62:6}»"]"#,
        leaves: r#"passwords = ["Harbour#Lane42"]"#,
    },
    Rule {
        id: "connection-string",
        description: "The password field of an ADO.NET, ODBC or libpq connection string",
        takes: AnyText,
        syntax: AfterName { applies: assignment::is_in_connection_string },
        matches: "Server=db;Password=«marmalade»;",
        leaves: "connect(host=db, user=me, password=marmalade)",
    },
    Rule {
        id: "sql-password",
        description: "The `PASSWORD` clause of an SQL statement on a user, role or login",
        takes: AnyText,
        syntax: AfterName { applies: assignment::is_sql },
        matches: "CREATE ROLE app PASSWORD '«marmalade»';",
        leaves: "SET PASSWORD 'marmalade';",
    },
    Rule {
        id: "netrc",
        description: "The password of a `.netrc` entry",
        takes: AnyText,
        syntax: AfterName { applies: assignment::is_netrc },
        matches: "machine a.example login me password «marmalade»",
        leaves: "the login password requirement",
    },
    Rule {
        id: "option",
        description: "The argument of a command-line option with a credential name",
        takes: Login,
        syntax: AfterName {
            applies: |at| at.name.text.starts_with('-') || at.gap == b"=" && at.follows("user"),
        },
        matches: "--password '«Harbour Lane 42»'",
        leaves: "--password-file Harbour#Lane42",
    },
    Rule {
        id: "directive",
        description: "The argument of a password directive in a server's configuration",
        takes: Login,
        syntax: AfterName { applies: assignment::is_directive },
        matches: "requirepass «Harbour#Lane42»",
        leaves: "the requirepass Harbour#Lane42",
    },
    Rule {
        id: "quoted-setting",
        description: "A quoted value in a shell, Dockerfile or `.env` assignment",
        takes: Login,
        syntax: AfterName { applies: assignment::is_quoted_setting },
        matches: r#"export DB_PASSWORD="«Harbour Lane 42»""#,
        leaves: r#"PASSWORD = "Harbour Lane 42""#,
    },
    Rule {
        id: "word-password",
        description: "A generated password after the word `password` and a space",
        takes: RandomValue,
        syntax: AfterName { applies: |at| at.is_after_space() && at.name.text == "password" },
        matches: "with password «{base62:14}»",
        leaves: "with password Harbour#Lane42",
    },
    Rule {
        id: "space",
        description: "A token after a credential name and a space, such as `Bearer`",
        takes: RandomToken,
        syntax: AfterName { applies: |at| at.is_after_space() },
        matches: "Bearer «{base62:32}»",
        leaves: "the DB_PASSWORD Harbour#Lane42",
    },
    Rule {
        id: "arrow",
        description: "A random value after a credential name and an arrow",
        takes: RandomValue,
        syntax: AfterName { applies: |at| assignment::ARROWS.contains(&at.separator) },
        matches: "password -> «{base62:14}»",
        leaves: "password -> Harbour#Lane42",
    },
    Rule {
        id: "argument",
        description: "A string that is compared with a credential name, or passed to a function with one",
        takes: RandomValue,
        syntax: AfterName {
            applies: |at| ["(", "==", "==="].contains(&at.separator) && !at.is_setter(),
        },
        matches: r#"if (password == "«{base62:14}»")"#,
        leaves: r#"if (password == "Harbour#Lane42")"#,
    },
    Rule {
        id: "next-item",
        description: "A token that follows a credential name in a list or an argument list",
        takes: RandomToken,
        syntax: AfterName {
            applies: |at| at.separator == "," && (!at.follows("(") || at.gap.starts_with(b",")),
        },
        matches: r#"["token", "«{base62:32}»"]"#,
        leaves: r#"["password", "Harbour#Lane42"]"#,
    },
    SETTING,
    ESCAPED_SETTING,
    NESTED_KEY,
    AMBIGUOUS_NAME,
    // A name, and a value near it
    Rule {
        id: "auth-variable",
        description: "The password of `user:password` in a variable that ends in `_AUTH`",
        takes: Login,
        syntax: NearName { read: login::in_variable },
        matches: "NEO4J_AUTH=neo4j/«Harbour#Lane42»",
        leaves: "NEO4J_AUTH=neo4j/password",
    },
    Rule {
        id: "sentence",
        description: "A value that a log message announces, as in `password is …`",
        takes: Chosen,
        syntax: NearName { read: login::in_sentence },
        matches: "Your password is «Harbour#Lane42»",
        leaves: "Your password is incorrect",
    },
    Rule {
        id: "remark",
        description: "A long mixed-case token after a credential name and a few words, as in `API key for staging: …`",
        takes: MixedCaseToken,
        syntax: NearName { read: login::read_after_remark },
        matches: "API key for staging: «{base62:32}»",
        leaves: "API key for user: {base62:32}",
    },
    Rule {
        id: "element",
        description: "The content of an XML element with attributes, or of a multipart form field, with a credential name",
        takes: Chosen,
        syntax: NearName { read: beside::read_element_content },
        matches: r#"<Password type="text">«Harbour#Lane42»</Password>"#,
        leaves: r#"<Password type="text"/>Harbour#Lane42"#,
    },
    Rule {
        id: "sibling",
        description: "The `value` field of an object whose `name` or `key` field is a credential name",
        takes: Chosen,
        syntax: NearName { read: beside::in_sibling },
        matches: "- name: API_TOKEN\n  value: «{base62:32}»",
        leaves: "- name: API_TOKEN\n- name: ID\n  value: {base62:32}",
    },
    Rule {
        id: "line-below",
        description: "A value alone on its line, below a credential name that is alone on its line",
        takes: Chosen,
        syntax: NearName { read: beside::on_line_below },
        matches: "- --requirepass\n- «Harbour#Lane42»",
        leaves: "- API_TOKEN\n- COMMIT={hex:40}",
    },
    Rule {
        id: "parent",
        description: "The fields under a plural credential name, or the `value` field under any",
        takes: RandomValue,
        syntax: NearName { read: beside::in_children },
        matches: "tokens:\n  ci: «{base62:32}»",
        leaves: "tokens:\n  id: {base62:32}",
    },
    Rule {
        id: "column",
        description: "The cells of a table or CSV column whose header is a credential name",
        takes: Chosen,
        syntax: NearName { read: column::below },
        matches: "id,password\n1,«Harbour#Lane42»",
        leaves: "id,password\n{base62:32},none",
    },
    Rule {
        id: "sql-column",
        description: "The values of a column with a credential name, in an SQL `INSERT` or `COPY` statement",
        takes: Chosen,
        syntax: AtKeyword {
            keywords: &["RT INTO ", "rt into ", "COPY "],
            read: sql_rows::read_rows,
        },
        matches: "INSERT INTO users (id, token) VALUES (1, '«{hex:32}»');",
        leaves: "INSERT INTO users (id, token) VALUES ('{hex:32}', NULL);",
    },
    Rule {
        id: "sensitive-flag",
        description: "A value that Terraform marks `sensitive`, or an AWS `SecureString` parameter",
        takes: Chosen,
        syntax: AtKeyword {
            keywords: &["sensitive\"", "Sensitive\"", "SecureString"],
            read: beside::after_flag,
        },
        matches: r#""sensitive": true, "value": "«{base62:24}»""#,
        leaves: r#""sensitive": false, "value": "{base62:24}""#,
    },
    Rule {
        id: "kubernetes-data",
        description: "A base64 entry under a Kubernetes `data` key that decodes to a secret",
        takes: Chosen,
        syntax: AtKeyword {
            keywords: &["data:\n", "data:\r", "data\": {"],
            read: beside::after_data,
        },
        matches: "data:\n  db: «{encoded:24}»",
        leaves: "data:\n  db: aGVsbG8gd29ybGQ=",
    },
    Rule {
        id: "kubernetes-string-data",
        description: "An entry under the `stringData` of a Kubernetes Secret",
        takes: Chosen,
        syntax: AtKeyword { keywords: &["ngData"], read: beside::read_string_data },
        matches: "stringData:\n  smtp: «Harbour#Lane42»",
        leaves: "stringData:\n  host: postgres-15",
    },
    Rule {
        id: "mnemonic",
        description: "A wallet's 12 to 24 recovery words, under a name with `mnemonic` or `phrase`",
        takes: Format,
        syntax: AtKeyword {
            keywords: &["nemonic", "NEMONIC", "hrase", "HRASE"],
            read: mnemonic::read_phrase,
        },
        matches: "mnemonic: «apple brick cloud dance eagle fence grape house index jelly knife lemon»",
        leaves: "mnemonic: the short name that stands for one machine opcode inside this table",
    },
    // Logins
    Rule {
        id: "url-login",
        description: "The password or token in the user information of a URL",
        takes: Login,
        syntax: AtKeyword { keywords: &["://"], read: login::in_url },
        matches: "redis://me:«Harbour42x»@db",
        leaves: "postgres://web2shop:web2shop@db/web2shop",
    },
    Rule {
        id: "netloc",
        description: "The password in the `netloc` of a parsed Python URL",
        takes: Login,
        syntax: AtKeyword { keywords: &["netloc="], read: login::in_netloc },
        matches: "netloc='me:«Harbour42x»@db'",
        leaves: "netloc='db.example:5432'",
    },
    Rule {
        id: "bundler",
        description: "The password in a Bundler `BUNDLE_HOST__NAME` setting",
        takes: Login,
        syntax: AtKeyword { keywords: &["BUNDLE_"], read: login::in_bundler_setting },
        matches: r#"BUNDLE_GEMS__EXAMPLE__COM: "me:«{base62:30}»""#,
        leaves: r#"BUNDLE_PATH: "a:{base62:30}""#,
    },
    Rule {
        id: "go-dsn",
        description: "The password in a Go MySQL data source name",
        takes: Login,
        syntax: AtKeyword { keywords: &["@tcp("], read: login::in_go_dsn },
        matches: "me:«Harbour#Lane42»@tcp(db)/app",
        leaves: "me:password@tcp(db)/app",
    },
    Rule {
        id: "pgpass",
        description: "The password field of a `.pgpass` line",
        takes: AnyText,
        syntax: AtKeyword { keywords: &[":5432:", ":6432:", ":*:"], read: login::in_pgpass },
        matches: "db:5432:app:me:«marmalade»",
        leaves: "arn:aws:logs:*:1:log-group:marmalade",
    },
    Rule {
        id: "sql-identified",
        description: "The password in SQL's `IDENTIFIED BY`",
        takes: AnyText,
        syntax: AtKeyword {
            keywords: &["IDENTIFIED", "identified", "Identified"],
            read: login::in_sql,
        },
        matches: "CREATE USER me IDENTIFIED BY '«marmalade»';",
        leaves: "is identified by 'marmalade'",
    },
    Rule {
        id: "login-call",
        description: "The second argument of a login, basic authentication or JWT signing call",
        takes: Chosen,
        syntax: AtKeyword {
            keywords: &[
                "login(",
                "Login(",
                "basicAuth(",
                "BasicAuth(",
                "auth=(",
                "auth = (",
                "Auth=(",
                "NetworkCredential(",
                "jwt.sign(",
                "jwt.verify(",
            ],
            read: login::in_argument::<1>,
        },
        matches: r#"login("me", "«Harbour#Lane42»")"#,
        leaves: r#"login("Harbour#Lane42", secret)"#,
    },
    Rule {
        id: "connect-call",
        description: "The third argument of a JDBC or PDO connection call",
        takes: Chosen,
        syntax: AtKeyword {
            keywords: &["getConnection(", "GetConnection(", " PDO("],
            read: login::in_argument::<2>,
        },
        matches: r#"getConnection(url, "me", "«Harbour#Lane42»")"#,
        leaves: r#"getConnection(url, "Harbour#Lane42")"#,
    },
    // Command lines
    Rule {
        id: "mysql-flag",
        description: "The argument of `-p` for MySQL and MariaDB clients",
        takes: Login,
        syntax: OnCommandLine { flags: &[" -p", "'-p", "\"-p"], clients: MYSQL, position: Next },
        matches: "['mysql', '-p«Harbour#Lane42»']",
        leaves: "mysql -p shop_2026",
    },
    Rule {
        id: "password-flag",
        description: "The argument of `-p` for clients such as `mongosh`, `sshpass` and `docker login`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[" -p", "'-p", "\"-p"],
            clients: TAKE_DASH_P,
            position: Next,
        },
        matches: "sshpass -p «Harbour#Lane42» ssh",
        leaves: "mkdir -p Harbour#Lane42",
    },
    Rule {
        id: "capital-flag",
        description: "The argument of `-P` or `-N` for clients such as `sqlcmd` and `ssh-keygen`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[" -P", " -N "],
            clients: &["sqlcmd", "bcp ", "ipmitool", "mosquitto_", "ssh-keygen", "zip -P"],
            position: Next,
        },
        matches: "sqlcmd -P «Harbour#Lane42»",
        leaves: "grep -P Harbour#Lane42",
    },
    Rule {
        id: "redis-flag",
        description: "The argument of `-a` for `redis-cli` and `valkey-cli`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[" -a "],
            clients: &["redis-cli", "valkey-cli"],
            position: Next,
        },
        matches: "redis-cli -a «Harbour#Lane42»",
        leaves: "ls -a Harbour#Lane42",
    },
    Rule {
        id: "ldap-flag",
        description: "The argument of `-w` for LDAP clients",
        takes: Login,
        syntax: OnCommandLine { flags: &[" -w "], clients: &["ldap"], position: Next },
        matches: "ldapsearch -w «Harbour#Lane42»",
        leaves: "grep -w Harbour#Lane42",
    },
    Rule {
        id: "secure-string",
        description: "The argument of PowerShell's `ConvertTo-SecureString`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &["-SecureString "],
            clients: &["ConvertTo"],
            position: Next,
        },
        matches: "ConvertTo-SecureString '«Harbour#Lane42»'",
        leaves: "ConvertTo-SecureString $plain1",
    },
    Rule {
        id: "curl-user",
        description: "The password in curl's `-u user:password`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[" -u ", "--user"],
            clients: &["curl"],
            position: AfterUser(':'),
        },
        matches: "curl -u me:«Harbour#Lane42»",
        leaves: "docker run -u me:Harbour42x",
    },
    Rule {
        id: "lftp-user",
        description: "The password in lftp's `-u user,password`",
        takes: Login,
        syntax: OnCommandLine { flags: &[" -u "], clients: &["lftp"], position: AfterUser(',') },
        matches: "lftp -u me,«Harbour#Lane42»",
        leaves: "ps -u me,Harbour42x",
    },
    Rule {
        id: "samba-user",
        description: "The password in smbclient's `-U user%password`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[" -U "],
            clients: &["smbclient"],
            position: AfterUser('%'),
        },
        matches: "smbclient -U me%«Harbour#Lane42»",
        leaves: "psql -U me%Harbour42x",
    },
    Rule {
        id: "oracle-user",
        description: "The password in Oracle's `user/password@host`",
        takes: Login,
        syntax: OnCommandLine {
            flags: &[":thin:", "sqlplus "],
            clients: &[],
            position: AfterUser('/'),
        },
        matches: "sqlplus me/«Harbour#Lane42»@db",
        leaves: "jdbc:oracle:thin:@db/Harbour42x",
    },
    Rule {
        id: "last-argument",
        description: "The last argument of `htpasswd -b`, `net use` or `rabbitmqctl add_user`",
        takes: Chosen,
        syntax: OnCommandLine {
            flags: &["htpasswd -b", "/user:", "add_user "],
            clients: &["htpasswd", "net use", "rabbitmqctl"],
            position: Last,
        },
        matches: "rabbitmqctl add_user me «Harbour#Lane42»",
        leaves: "./add_user me Harbour#Lane42",
    },
    Rule {
        id: "piped",
        description: "A value that `echo` pipes to a command that reads a password",
        takes: Login,
        syntax: AtKeyword { keywords: &["echo "], read: after_echo },
        matches: "echo «Harbour#Lane42» | sudo -S ls",
        leaves: "echo Harbour#Lane42 | wc",
    },
    // The web
    Rule {
        id: "cookie",
        description: "A session cookie in a `Cookie` or `Set-Cookie` header",
        takes: RandomValue,
        syntax: AtKeyword { keywords: &["cookie", "Cookie"], read: web::cookies },
        matches: "Cookie: a=b; remember_me=«{base62:32}»",
        leaves: "Cookie: _ga={base62:32}",
    },
    Rule {
        id: "cookie-jar",
        description: "A session or `HttpOnly` cookie in the cookie file of curl or wget",
        takes: RandomValue,
        syntax: AtKeyword { keywords: &["E\t/"], read: web::read_cookie_jar_row },
        matches: "a.example\tFALSE\t/\tTRUE\t0\tsid\t«{base62:32}»",
        leaves: "a.example\tFALSE\t/\tTRUE\t0\t_ga\t{base62:32}",
    },
    Rule {
        id: "web-key",
        description: "The private members of a JSON Web Key",
        takes: Format,
        syntax: AtKeyword { keywords: &["kty", "\"d\"", "\"p\"", " d: "], read: web_key::members },
        matches: r#"{"d": "«{base62:43}»", "kty": "OKP"}"#,
        leaves: r#"{"d": "{base62:43}", "type": "path"}"#,
    },
    Rule {
        id: "aws-row",
        description: "An AWS secret key or session token in the cells after an access key id",
        takes: Format,
        syntax: AtKeyword { keywords: &["AKIA", "ASIA"], read: web::after_aws_id },
        matches: "«AKIA{base32:16}»,«{base62:40}»",
        leaves: "AKIA,{base62:40}",
    },
    Rule {
        id: "telegram",
        description: "A Telegram bot token, after the bot's id",
        takes: Format,
        syntax: AtKeyword { keywords: &[":AA"], read: web::telegram },
        matches: "bot123456789:«AA{base62:33}»",
        leaves: "bot12:AA{base62:33}",
    },
    Rule {
        id: "azure",
        description: "A Microsoft Entra client secret",
        takes: Format,
        syntax: AtKeyword { keywords: &["7Q~", "8Q~"], read: web::azure },
        matches: "«abc8Q~{base62:34}»",
        leaves: "abcd8Q~{base62:34}",
    },
    Rule {
        id: "azure-key",
        description: "The key of an Azure service, such as Azure OpenAI",
        takes: Format,
        syntax: AtKeyword { keywords: &["JQQJ9"], read: web::read_azure_key },
        matches: "«{base62:52}JQQJ99{base62:26}»",
        leaves: "{base62:60}JQQJ99{base62:26}",
    },
    Rule {
        id: "firecrawl-key",
        description: "A Firecrawl API key",
        takes: Format,
        syntax: AtKeyword { keywords: &["fc-"], read: web::read_firecrawl_key },
        matches: "«fc-{hex:32}»",
        leaves: "rfc-{hex:32}",
    },
];

/// The rules in order. A test takes each away in turn, to show that a case depends on it.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().filter(|rule| super::is_in_use(rule.id))
}

/// Returns the rules that search near a name, in order. They run for most credential names in a text.
pub fn iter_near_name() -> impl Iterator<Item = &'static Rule> {
    static NEAR_NAME: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        RULES.iter().filter(|rule| matches!(rule.syntax, NearName { .. })).collect()
    });
    NEAR_NAME.iter().copied().filter(|rule| super::is_in_use(rule.id))
}
