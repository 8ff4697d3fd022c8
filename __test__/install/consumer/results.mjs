// A program that is written for the original.

import { create_child_process_env, create_pi_session_env } from '@spences10/pi-child-env';
import use from './use.cjs';

export const results = () => use({ create_child_process_env, create_pi_session_env });
