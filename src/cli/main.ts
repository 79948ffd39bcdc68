#!/usr/bin/env node
import { Command } from 'commander';
import { addRunCommand } from './run.ts';
import { addSandboxCommand } from './sandbox.ts';

const program = new Command('tenon').description("Render Go templates into tenants' namespaces and keep them there");

addRunCommand(program);
addSandboxCommand(program);

await program.parseAsync();
