// Which program is the sidecar, and what it may see.
/** @import { Config } from './config.js' */
import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'

// A list of what may pass, since a model's key can be kept under any name.
const NEEDED = new RegExp(
  `^(${[
    'PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_.*|TZ|TMPDIR|TEMP|TMP|XDG_.*|POSTIL_.*',
    'PYTHON.*|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)|(ASDF|MISE)_DATA_DIR|(DY)?LD_LIBRARY_PATH',
    'GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|GIT_EXEC_PATH|DEVELOPER_DIR',
    'HF_(HOME|ENDPOINT|HUB_.*)|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)',
    'SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAMDATA',
  ].join('|')})$`,
  'i',
)
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i

/**
 * @param {Config} config
 * @param {(text: string) => void} tell
 */
export function launcher(config, tell) {
  const installed = config.command ? undefined : installation()
  return {
    spawn() {
      const present = installed && existsSync(installed.command[0])
      const [program, ...words] = [config.command ?? (present ? installed.command : 'postil')].flat()
      return spawn(basename(program) === program ? program : resolve(program), [...words, 'serve'], {
        env: environment(config.passEnv),
        // Windows looks for a program in the working folder first, and a project must not supply it.
        cwd: dirname(process.execPath),
        // Ctrl-C must reach only the host, which then closes its sessions. The sidecar follows the host's pid.
        detached: process.platform !== 'win32',
        windowsHide: true,
      })
    },

    /** @param {string | undefined} version */
    checkVersion(version) {
      if (installed && version !== installed.version) {
        tell(`this plugin came with Postil ${installed.version}, not ${version}. \`postil setup dsh\` updates it.`)
      }
    },
  }
}

/**
 * `postil setup dsh` records itself beside its copy of the plugin, so it need not be on PATH.
 * @returns {{command: string[], version: string} | undefined}
 */
function installation() {
  try {
    const record = JSON.parse(readFileSync(new URL('installation.json', import.meta.url), 'utf8'))
    return Array.isArray(record.command) ? record : undefined
  } catch {
    return undefined
  }
}

/** @param {string[]} alsoPassed */
function environment(alsoPassed) {
  const passed = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => alsoPassed.includes(name) || (NEEDED.test(name) && !CREDENTIAL.test(name)),
    ),
  )
  if (passed.POSTIL_HOME && !passed.POSTIL_HOME.startsWith('~')) passed.POSTIL_HOME = resolve(passed.POSTIL_HOME)
  return passed
}
