"""Types that the TypeScript compiler infers, from a Node.js process."""
