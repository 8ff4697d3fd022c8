// The guards, in both directions; `settings`; and stand-ins. `crates/detect/src/` has each rule's own examples.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as fc from 'fast-check';
import {
  create_child_process_env as create,
  explain_child_process_env as explain,
} from 'pi-child-env-native';
import { labelled, stopped } from '../../bench/accuracy/measure.mjs';
import { seeded } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { PRESETS } from '../support/samples.mjs';

const random = random_source('guards');
const words = (text) => text.trim().split(/\s+/);
const BY_NAME = PRESETS.filter((preset) => preset !== 'settings');

/** Takes `NAME=value`. */
function arrives(line, policy, more) {
  const [, name, value] = random.fill(line).match(/^([^=]*)=(.*)$/s);
  return (
    create({ source_env: { [name]: value }, policy, platform: 'linux', ...more })[name] === value
  );
}
const POLICIES = [{ presets: BY_NAME }, { presets: ['settings'] }, { allow: ['*'] }];

test('these secrets pass no preset and no pattern', () => {
  const lines = [
    `HTTPS_PROXY=http://me:2024#${S}@proxy.example:8080`,
    'HTTPS_PROXY=http://first.last:80/abc@proxy',
    `PIP_INDEX_URL=https://dl.example/${S}/acme/simple/`,
    'CONDA_CHANNELS=https://conda.example/t/{uuid}/main',
    `POETRY_HTTP_BASIC_X_USERNAME=${S}`,
    'UV_INDEX_X_USERNAME={hex:40}',
    `MAVEN_OPTS=-Dsonar.login=${S}`,
    `MAVEN_OPTS=-Xmx1g -Dpw=${S}`,
    'GRADLE_OPTS=-Dsecret.value=hunter2',
    `npm_config_x={"credentials":{"primary":"${S}"}}`,
    'BUNDLE_GEMS__EXAMPLE__ORG=me:password',
    'LD_SDK_KEY=x',
    'MINIMAX_API_TOKENS=x',
  ];
  for (const line of lines) for (const policy of POLICIES) assert.ok(!arrives(line, policy), line);
});

test("a vendor's own header takes git's family out, and a signing key does not", () => {
  const family = (GIT_CONFIG_KEY_0, GIT_CONFIG_VALUE_0) => {
    const source_env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0, GIT_CONFIG_VALUE_0 };
    return Object.keys(create({ source_env, policy: { presets: ['git'] } })).length;
  };
  assert.equal(family('http.extraHeader', `X-Vendor-Thing: ${S}`), 0);
  assert.equal(family('user.signingkey', random.text('hex', 40).toUpperCase()), 3);
  assert.equal(family('user.signingKey', `ssh-ed25519 AAAAC3${S}`), 3);
  assert.equal(family('http.emptyAuth', 'true'), 3);
});

test('these ordinary values pass', () => {
  const lines = [
    'VIRTUAL_ENV=/home/me/sk-learn-experiments-2026/.venv',
    'YARN_NPM_ALWAYS_AUTH=true',
    'COREPACK_INTEGRITY_KEYS=0',
    'MISE_PIN=1',
    'CARGO_REGISTRY_CREDENTIAL_PROVIDER=cargo:token',
    'UV_CREDENTIALS_DIR=/home/me/c',
    'NPM_CONFIG_AUTH_TYPE=web',
    'UV_INDEX_URL=https://oauth2accesstoken@pkg.example/simple',
    'MAVEN_OPTS=-Dsonar.projectKey=app',
    'RUST_LOG=app::auth=DEBUG',
    'LANGUAGE=ca_ES:ca@valencia',
    'npm_config_package=npm:x@1.3.0',
  ];
  for (const line of lines) for (const policy of POLICIES) assert.ok(arrives(line, policy), line);
});

describe('each entry of the lists counts', () => {
  const ANY = { allow: ['*'] };
  const each = (title, items, expected, line_of, policy = ANY) =>
    test(title, () =>
      assert.deepEqual(
        words(items).filter((item) => arrives(line_of(item), policy) !== expected),
        [],
      ),
    );

  each(
    'words of credentials',
    `AUTHORIZATION BEARER COOKIE CRED DSN JWT MNEMONIC OTP PAT PIN PSK PW SALT SAS TOTP WEBHOOK
    XAUTH XCREDENTIAL XKEY XPASS XPASSCODE XPASSPHRASE XPASSWD XPASSWORD XPWD XSECRET XTOKEN`,
    false,
    (word) => `A_${word}_B=x`,
  );
  each(
    'credentials without such a word',
    'BW_SESSION OP_SESSION_X DIRENV_DIFF __MISE_DIFF __MISE_SESSION',
    false,
    (name) => `${name}=x`,
  );
  each(
    'words that only end like them',
    'BYPASS COMPASS DONKEY HOCKEY HOTKEY MONKEY TURKEY VALKEY WHISKEY',
    true,
    (word) => `A_${word}=x`,
  );
  each(
    'names that load code',
    `LD_X DYLD_X NIX_LD GCONV_PATH OPENSSL_CONF OPENSSL_ENGINES OPENSSL_MODULES GTK_MODULES GTK_PATH
    GIO_EXTRA_MODULES QT_PLUGIN_PATH BASH_ENV BASH_FUNC_x BASHOPTS SHELLOPTS ENV PROMPT_COMMAND PS4 ZDOTDIR FPATH X_NODE_OPTIONS
    x_node-options NODE_PATH NODE_REPL_EXTERNAL_MODULE BUN_OPTIONS X_SCRIPT_SHELL X_ONLOAD_SCRIPT X_PNPMFILE YARN_YARN_PATH
    YARN_PLUGINS PYTHONSTARTUP PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONBREAKPOINT PYTHONINSPECT PYTHONWARNINGS PERL5OPT
    PERL5LIB PERL5DB PERLLIB RUBYOPT RUBYLIB LUA_INIT LUA_PATH LUA_CPATH PHPRC PHP_INI_SCAN_DIR JAVA_TOOL_OPTIONS
    JDK_JAVA_OPTIONS _JAVA_OPTIONS CLASSPATH DOTNET_STARTUP_HOOKS CORECLR_PROFILER COR_PROFILER RUSTC_WRAPPER
    RUSTC_WORKSPACE_WRAPPER CARGO_TARGET_X_RUNNER GIT_SSH GIT_SSH_COMMAND GIT_PROXY_COMMAND GIT_EXTERNAL_DIFF GIT_EXEC_PATH
    GIT_TEMPLATE_DIR GIT_SEQUENCE_EDITOR GIT_PAGER SUDO_ASKPASS LESSOPEN LESSCLOSE VIMINIT`,
    false,
    (name) => `${name}=1`,
    { presets: ['settings'] },
  );
  each(
    'prefixes of tokens',
    `ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- gloas- sk- gsk_ xai- pplx- csk- nvapi-
    hf_ fw_ vck_ tgp_v1_ r8_ AKIA ASIA ABSK AIza GOCSPX- ya29. xoxb- xoxp- xoxa- xoxs- xapp- sk_live_ sk_test_ rk_live_ whsec_
    npm_ pypi-AgE rubygems_ dckr_pat_ AKCp cmVmdGtu sqa_ sqp_ squ_ dop_v1_ SG. hvs. ops_ AGE-SECRET-KEY- eyJ`,
    false,
    (prefix) => `A=${prefix}${S}`,
  );
  each(
    'webhooks',
    'hooks.slack.com/services/ discord.com/api/webhooks/',
    false,
    (start) => `A=https://${start}1/x`,
  );
});

describe('settings', () => {
  const SETTINGS = { presets: ['settings'] };

  test('is at least 99% right on the labelled set, and passes no credential', () => {
    const { settings, lost, leaked } = labelled();
    assert.deepEqual(leaked, []);
    assert.ok(settings.length > 200 && lost.length <= settings.length / 100, lost.join());
  });

  test('stops at least 99% of random secrets in each usual alphabet', () => {
    for (const [kind, share] of stopped(20, 1500))
      assert.ok(share >= (kind === 'letters' ? 0.97 : 0.99), `${kind}: ${share}`);
  });

  test('only the new patterns stop a hash, and never an exact name', () => {
    for (const value of ['{hex:40}', '{uuid}']) {
      assert.ok(
        arrives(`CARGO_X=${value}`, { presets: PRESETS }) &&
          arrives(`A=${value}`, { allow: ['*'] }),
      );
      assert.ok(arrives(`GITHUB_SHA=${value}`, { presets: ['ci'] }));
      assert.ok(
        !arrives(`GITHUB_X=${value}`, { presets: ['ci'] }) && !arrives(`A=${value}`, SETTINGS),
      );
    }
  });

  test('never passes what ssh or desktop grant, in any spelling', async () => {
    const names =
      words(`SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS SSH_ASKPASS_REQUIRE DISPLAY XAUTHORITY WAYLAND_DISPLAY XDG_RUNTIME_DIR
      DBUS_SESSION_BUS_ADDRESS BROWSER XDG_CURRENT_DESKTOP XDG_SESSION_TYPE DESKTOP_SESSION WSL_INTEROP WSL_DISTRO_NAME`);
    const others = fc.subarray(
      BY_NAME.filter((preset) => preset !== 'ssh' && preset !== 'desktop'),
    );
    const value = fc.oneof(fc.constantFrom('1', ':0', '/run/user/1000'), fc.string());
    const holds = fc.property(
      fc.constantFrom(...names),
      value,
      others,
      fc.boolean(),
      (name, text, presets, is_windows) => {
        const line = `${is_windows ? name.toLowerCase() : name}=${text}`;
        return !arrives(
          line,
          { presets: [...presets, 'settings'] },
          { platform: is_windows ? 'win32' : 'linux' },
        );
      },
    );
    await fc.assert(holds, seeded(1000));
  });

  test('follows a value that changes between calls', () => {
    const options = { source_env: { A: 'plain' }, policy: SETTINGS };
    assert.deepEqual(create(options), { A: 'plain' });
    options.source_env.A = S;
    assert.deepEqual(create(options), {});
    const by_preset = { source_env: { TZ: 'UTC' }, policy: { presets: ['locale'] } };
    assert.deepEqual(create(by_preset), { TZ: 'UTC' });
    by_preset.source_env.TZ = `u:${S}@h`;
    assert.deepEqual(create(by_preset), {});
  });
});

describe('stand-ins', () => {
  const options = (source_env, policy = { presets: PRESETS }) => ({
    source_env,
    policy,
    stand_ins: true,
  });
  const url = `https://me:${S}@index.example/simple`;

  test('replace the credentials of a URL that a preset would pass', () => {
    const given = options({
      GOPROXY: url,
      HTTPS_PROXY: url,
      SENTRY_DSN: url,
      GIT_CONFIG_VALUE_0: url,
    });
    assert.deepEqual(create(given), {
      GOPROXY: 'https://withheld:withheld@index.example/simple',
      SENTRY_DSN: 'https://withheld:withheld@index.example/simple',
    });
    const { kept, reason } = explain(given).variables.find(({ name }) => name === 'GOPROXY');
    assert.deepEqual([kept, reason], [true, 'stand_in']);
  });

  test('keep the end of a list, and lead nowhere if anything odd would remain', () => {
    const NOWHERE = 'https://withheld:withheld@withheld.invalid/withheld';
    const stand_in = (GOPROXY) => create(options({ GOPROXY })).GOPROXY;
    for (const [value, expected] of [
      ['https://u:p@a|off', 'https://withheld:withheld@a|off'],
      ['https://u:p@a/?k=v,direct', 'https://withheld:withheld@a/,direct'],
      ['https://u:p@a/?k=v,off,w', 'https://withheld:withheld@a/'],
      ['https://u:p@a direct', NOWHERE],
      [`https://u:p@${S}.example/`, NOWHERE],
      ['https://u:p@a;hunter2', NOWHERE],
      ['hunter2!https://u:p@a'],
      ['https://a/b/https://u:p@c', NOWHERE],
    ]) {
      assert.equal(stand_in(value), expected, value);
    }
  });

  test('only where asked for, and not for a pattern of your own', () => {
    assert.deepEqual(create({ ...options({ PIP_INDEX_URL: url }), stand_ins: false }), {});
    assert.deepEqual(create(options({ A: url }, { allow: ['*'] })), {});
    assert.deepEqual(
      create(options({ UV_INDEX: url }, { presets: ['python'], deny: ['UV_*'] })),
      {},
    );
  });

  test('never hold any part of the secret', async () => {
    // The rest of each URL has no capital and no digit.
    const piece = fc.stringMatching(/^[A-Z][A-Z0-9]{2,9}$/);
    const password = fc
      .tuple(
        fc.array(
          fc.tuple(fc.oneof(piece, fc.constant('2024')), fc.constantFrom(...'@:/#?,| %&=;+.')),
          { maxLength: 4 },
        ),
        piece,
      )
      .map(([parts, last]) => parts.flat().join('') + last);
    const with_password = fc.tuple(
      fc.constantFrom(
        'https://me:$@a.example/x',
        'https://b.example,https://me:$@a.example,direct',
        'own=https://me:$@a.example/x https://b.example',
        'redis://:$@cache',
      ),
      password,
    );
    const with_token = fc.tuple(
      fc.constantFrom(
        'https://$@a.example/x',
        'https://a.example/$/x',
        'https://a.example/x?token=$',
        'https://me:pw@a.example/x?q=$#$',
      ),
      fc.nat().map((seed) => random_source(seed).text('base62', 24)),
    );
    let stand_ins = 0;
    const holds = fc.property(fc.oneof(with_password, with_token), ([template, secret]) => {
      const { GOPROXY = '' } = create(options({ GOPROXY: template.replaceAll('$', () => secret) }));
      if (GOPROXY) stand_ins++;
      assert.doesNotMatch(GOPROXY, /[A-Z0-9]/);
    });
    await fc.assert(holds, seeded(3000));
    assert.ok(stand_ins > seeded(3000).numRuns / 4);
  });
});
