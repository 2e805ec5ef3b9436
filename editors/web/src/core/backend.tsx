// Calling the sidecar, and keeping answers fresh. Only the transport differs between the page and a host.

import { type ComponentChildren, createContext } from 'preact'
import { useContext, useEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Method, Params, Result } from './methods'

export type Reply = { result?: unknown; error?: { message: string } }
export type Transport = (method: string, params: object) => Promise<Reply>
export type Call = <M extends Method>(method: M, params: Params<M>) => Promise<Result<M>>

const LEAST_PAUSE_MS = 1500
const LONGEST_PAUSE_MS = 15_000
/** A pause is this many times as long as the answer took, so that an open panel never keeps the sidecar busy. */
const PAUSE_FACTOR = 10

export class Failure extends Error {
  readonly code: string

  constructor(text: string) {
    const [, code = 'INTERNAL', message = text] = /^\[([A-Z_]+)\] (.*)$/s.exec(text) ?? []
    super(message)
    this.code = code
  }

  static of(error: unknown) {
    return error instanceof Failure ? error : new Failure(String(error))
  }
}

export function caller(transport: Transport): Call {
  return async (method, params) => {
    const reply = await transport(method, params).catch((): Reply => ({ error: { message: '[UNREACHABLE] ' } }))
    if (reply.error) throw new Failure(reply.error.message)
    return reply.result as never
  }
}

const Connection = createContext<{ call: Call; writes: number; wrote(): void }>(undefined as never)

/** Its transport is the first one given. For another project, give it another `key`. */
export function Backend({ transport, children }: { transport: Transport; children: ComponentChildren }) {
  const [call] = useState(() => caller(transport))
  const [writes, setWrites] = useState(0)
  const value = useMemo(() => ({ call, writes, wrote: () => setWrites((count) => count + 1) }), [call, writes])
  return <Connection.Provider value={value}>{children}</Connection.Provider>
}

export interface Query<T> {
  /** The last answer, which stays through a failure and while the next is awaited. */
  data?: T
  failure?: Failure
}

/** It is asked again after each write of ours, and also when `stamp` changes or, without one, from time to time. */
export function useQuery<M extends Method>(method: M, params: Params<M>, stamp?: string): Query<Result<M>> {
  const { call, writes } = useContext(Connection)
  const [query, setQuery] = useState<Query<Result<M>>>({})
  const asked = JSON.stringify(params)
  // The same answer to another question still counts as new.
  const answered = useRef('')
  useEffect(
    () =>
      repeat(async (isStopped) => {
        try {
          const data = await call(method, JSON.parse(asked))
          const text = asked + JSON.stringify(data)
          if (!isStopped() && answered.current !== text) {
            answered.current = text
            setQuery({ data })
          }
          return stamp === undefined
        } catch (error) {
          if (isStopped()) return false
          answered.current = ''
          setQuery(({ data }) => ({ data, failure: Failure.of(error) }))
          return true
        }
      }),
    [call, method, asked, stamp, writes],
  )
  return query
}

/** Runs `work` now, and again for as long as it returns true. It rests while the page is hidden. */
export function repeat(work: (isStopped: () => boolean) => Promise<boolean>, leastPause = LEAST_PAUSE_MS) {
  let isStopped = false
  let timer: number | undefined
  let lastTook = 0
  const run = async () => {
    const started = performance.now()
    if (!(await work(() => isStopped)) || isStopped) return
    const took = performance.now() - started
    // One slow answer, such as the first, says little about the next.
    const pause = Math.max(leastPause, Math.min(took, lastTook) * PAUSE_FACTOR)
    lastTook = took
    timer = setTimeout(runWhenVisible, Math.min(pause, LONGEST_PAUSE_MS))
  }
  const runWhenVisible = () => {
    if (document.hidden) document.addEventListener('visibilitychange', runWhenVisible, { once: true })
    else run()
  }
  run()
  return () => {
    isStopped = true
    clearTimeout(timer)
    document.removeEventListener('visibilitychange', runWhenVisible)
  }
}

/** For what the user does. `run` tells whether it worked, and passes over a second click while the first is out. */
export function useAction() {
  const { call, wrote } = useContext(Connection)
  const [state, setState] = useState<{ isBusy?: boolean; failure?: Failure }>({})
  const isRunning = useRef(false)
  const run = async (work: (call: Call) => Promise<unknown>) => {
    if (isRunning.current) return false
    isRunning.current = true
    setState({ isBusy: true })
    try {
      await work(call)
      setState({})
      return true
    } catch (error) {
      setState({ failure: Failure.of(error) })
      return false
    } finally {
      isRunning.current = false
      wrote()
    }
  }
  return { ...state, run }
}
