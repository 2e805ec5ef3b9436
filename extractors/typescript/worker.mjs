// Reads a request a line, and writes a line for each of its files. The compiler runs on a thread of its own, so that
// this one sees the input end, and exits, even while the compiler is stuck.
/** @import { Request } from './inference.mjs' */
import { setPriority } from 'node:os'
import { createInterface } from 'node:readline'
import { isMainThread, parentPort, Worker } from 'node:worker_threads'

const BELOW_NORMAL = 10
const HEAP_MEGABYTES = 2048

if (isMainThread) {
  try {
    setPriority(BELOW_NORMAL)
  } catch {
    // It already runs at a lower one.
  }
  // Whatever the compiler prints must not pass for a reply.
  const options = { stdout: true, resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES, stackSizeMb: 16 } }
  const compiler = new Worker(new URL(import.meta.url), options)
  compiler.stdout.resume()
  compiler.on('message', (reply) => process.stdout.write(`${reply}\n`))
  compiler.on('error', (error) => {
    process.stdout.write(`${JSON.stringify({ problem: String(error) })}\n`, () => process.exit(1))
  })
  compiler.on('exit', (status) => status === 0 && process.exit(1))
  createInterface({ input: process.stdin })
    .on('line', (line) => compiler.postMessage(JSON.parse(line)))
    .on('close', () => process.kill(process.pid, 'SIGKILL'))
} else {
  const { answer } = await import('./inference.mjs')
  parentPort?.on('message', (/** @type {Request} */ request) => {
    for (const reply of answer(request)) parentPort?.postMessage(JSON.stringify(reply))
  })
}
