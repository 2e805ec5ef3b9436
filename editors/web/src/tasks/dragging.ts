// Moving a floating element by a handle, with the pointer or the arrow keys. It never leaves the window.

import { useLayoutEffect, useRef, useState } from 'preact/hooks'

const CLICK_SLACK_PX = 4
const KEY_STEP_PX = 24
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

export function useDragging() {
  const element = useRef<HTMLElement>(null)
  const [place, setPlace] = useState({ right: 24, top: 88 })
  const hasMoved = useRef(false)

  const moveTo = (right: number, top: number) => {
    const { offsetWidth = 0 } = element.current ?? {}
    const within = (value: number, most: number) => Math.max(0, Math.min(value, most))
    // Its height gives way to the window, so only room for a few lines is kept below it.
    const next = { right: within(right, innerWidth - offsetWidth), top: within(top, innerHeight - 120) }
    setPlace((old) => (old.right === next.right && old.top === next.top ? old : next))
  }
  useLayoutEffect(() => {
    const fit = () => moveTo(place.right, place.top)
    fit()
    addEventListener('resize', fit)
    return () => removeEventListener('resize', fit)
  })

  const handle = {
    onPointerDown(down: PointerEvent) {
      if (down.button !== 0) return
      const target = down.currentTarget as HTMLElement
      hasMoved.current = false
      target.setPointerCapture(down.pointerId)
      target.onpointermove = (move) => {
        const [x, y] = [move.clientX - down.clientX, move.clientY - down.clientY]
        hasMoved.current ||= Math.hypot(x, y) > CLICK_SLACK_PX
        if (hasMoved.current) moveTo(place.right - x, place.top + y)
      }
      target.onlostpointercapture = () => {
        target.onpointermove = null
      }
    },
    onKeyDown(event: KeyboardEvent) {
      hasMoved.current = false
      const direction = DIRECTIONS[event.key]
      if (!direction) return
      event.preventDefault()
      moveTo(place.right - direction[0] * KEY_STEP_PX, place.top + direction[1] * KEY_STEP_PX)
    },
  }
  const style = { right: `${place.right}px`, top: `${place.top}px`, maxHeight: `calc(100vh - ${place.top + 16}px)` }
  return { element, handle, style, hasMoved }
}
