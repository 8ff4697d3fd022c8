// The added types, as CommonJS sees them. `install/consumer/wrapper.mts` has the original's.

import api = require('pi-child-env-native');

const masker: api.SecretMasker = api.create_secret_masker({ by_context: true });
masker.add('PIN', 'made-up');
const [match]: api.SecretMatch[] = masker.find('text');
const error: RangeError = masker.mask_value(new RangeError(match?.name));
masker.mask(error.message);

api.create_child_process_env({ extra_allowed_keys: new Set(['A']) });
api.create_child_process_env({
  extra_allowed_keys: new Map([['A', 1]]).keys(),
  extra_allowlist_env_keys: new Set(['B']),
  policy: { presets: ['proxy'] },
});
const options: api.ChildEnvOptions = { extra_allowed_keys: new Set(['A']), stand_ins: true };
api.create_child_process_env(options);
api.create_child_process_env({ ...api.load_env_options(), ...options });
export const loaded: api.CreateChildProcessEnvOptions = api.load_env_options();
// @ts-expect-error: a name is a string
api.create_child_process_env({ extra_allowed_keys: new Set([1]) });
// @ts-expect-error: a bare string is refused when the code runs too
api.create_child_process_env({ extra_allowed_keys: 'A' });

class Account {
  token = '';
  close() {}
}
const masked = masker.mask_value({ url: new URL('https://a.example'), account: new Account() });
masker.mask(masked.url + masked.account.token);
// @ts-expect-error: the copy has no methods
masked.account.close();
// What compiled when the result had the value's own type.
export const same = <T,>(value: T): T => masker.mask_value(value);
export const account: Account = masker.mask_value(new Account());
masker.mask_value(JSON.parse('{}')).anything;
masker.mask_value<{ list: string[] }>({ list: [] }).list.push('');
