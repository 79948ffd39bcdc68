#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('tenon').description("Render Go templates into tenants' namespaces and keep them there");

await program.parseAsync();
