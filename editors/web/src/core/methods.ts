// The methods that the panel calls. Their types are generated from protocol/.

import type { Methods as Declared } from '../../../dsh/wire'

export type SettingValue = string | number | boolean

/** Where the panel's view of a method differs from its declaration. */
interface Overrides {
  /** The harness plugin names the session. */
  'panel/tasks': {
    params: Omit<Declared['panel/tasks']['params'], 'session'>
    result: Declared['panel/tasks']['result']
  }
  /** The harness plugin adds the toolset, if its own configuration fixes one. */
  'panel/settings': {
    params: Declared['panel/settings']['params']
    result: Declared['panel/settings']['result'] & { fixed_toolset?: string }
  }
  /** The harness plugin answers this one itself. */
  summons: { params: object; result: { all: number; last: number } }
}

type Methods = Omit<Declared, keyof Overrides> & Overrides

export type Method = keyof Methods
export type Params<M extends Method> = Methods[M]['params']
export type Result<M extends Method> = Methods[M]['result']

export type Overview = Result<'panel/overview'>
export type Queue = Overview['doubtful']
export type Status = Result<'memory_status'>
export type Layer = Status['layers'][number]
export type Imported = Result<'panel/import'>
export type PageName = Pick<Params<'panel/save_page'>, 'path' | 'scope'>
export type Task = Result<'panel/tasks'>['tasks'][number]
export type Step = Task['steps'][number]
export type TaskChange = Params<'panel/tasks'>
export type Pitfall = Result<'panel/learned'>['pitfalls'][number]
export type SessionEntry = Result<'panel/sessions'>['sessions'][number]
export type Search = Params<'query_memory'>
export type Hit = Result<'query_memory'>['hits'][number]
