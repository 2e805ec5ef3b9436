// Which view is open, and which note or page in it. The standalone page keeps this in its address.

import { useEffect, useState } from 'preact/hooks'
import { useKept } from './kept'

export interface Place {
  tab: string
  /** A note's id, or a page's key. */
  item?: string
  /** The user asked for the item, so a narrow window scrolls to it. */
  isAsked?: boolean
}

/** `isStep` says that Back should return from it. */
export type Move = (place: Place, isStep?: boolean) => void

/** For a panel inside a host, whose address is not ours. */
export function useKeptPlace(key: string): readonly [Place, Move] {
  return useKept<Place>(`place in ${key}`, { tab: '' })
}

export function useAddressedPlace(): [Place, Move] {
  const [place, setPlace] = useState(readAddress)
  useEffect(() => {
    const follow = () => setPlace(readAddress())
    addEventListener('popstate', follow)
    return () => removeEventListener('popstate', follow)
  }, [])
  const move: Move = (next, isStep) => {
    setPlace(next)
    const address = new URLSearchParams(location.hash.slice(1))
    address.set('view', next.tab)
    if (next.item) address.set('item', next.item)
    else address.delete('item')
    if (`#${address}` !== location.hash) history[isStep ? 'pushState' : 'replaceState'](null, '', `#${address}`)
  }
  return [place, move]
}

function readAddress(): Place {
  const address = new URLSearchParams(location.hash.slice(1))
  return { tab: address.get('view') ?? '', item: address.get('item') ?? undefined }
}
