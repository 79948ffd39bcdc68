apiVersion: v2
name: fleet
description: The objects that tenon render gives for the fleet in ../fleet.mjs.
version: 0.1.0
