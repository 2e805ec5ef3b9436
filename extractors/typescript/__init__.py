"""Inferring types with the TypeScript compiler, which runs in a Node.js process."""
