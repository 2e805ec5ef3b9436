// Builds the standalone page into dist/, and the harness plugin's client half. `--check` only compares.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

process.chdir(fileURLToPath(new URL('.', import.meta.url)))
const licence = readFileSync('node_modules/preact/LICENSE', 'utf8').trim()
const banner = `/*! Built from editors/web; change that, not this. It includes Preact:\n\n${licence}\n*/\n`

async function bundle(entry, options) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: process.cwd(),
    bundle: true,
    minify: true,
    charset: 'utf8',
    target: ['chrome123', 'firefox121', 'safari17.5'],
    write: false,
    ...options,
  })
  return outputFiles[0].text
}

const hostedStyles = JSON.stringify(await bundle('src/styles/hosted.css'))
const icon = readFileSync('static/icon.svg', 'base64')
const files = {
  // A browser would fetch a linked icon again at each change of view, since that changes the address.
  'dist/index.html': readFileSync('static/index.html', 'utf8').replace('icon.svg', `data:image/svg+xml;base64,${icon}`),
  'dist/panel.css': await bundle('src/styles/standalone.css'),
  'dist/panel.js': banner + (await bundle('src/standalone.tsx')),
  '../dsh/client.js': banner + (await bundle('src/hosted.tsx', { define: { STYLES: hostedStyles } })),
}

for (const [path, text] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date. Run \`bash .ci/lint-web --write\`.`)
    process.exitCode = 1
  } else {
    mkdirSync('dist', { recursive: true })
    writeFileSync(path, text)
  }
}
