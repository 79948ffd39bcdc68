import type { ApiName } from './settings.ts';

type Log = (fields: Record<string, unknown>, message: string) => void;

/** Where the engine reports what it does. Nothing passed here holds a Secret's value. */
export interface Observer {
  log: { debug: Log; info: Log; warn: Log; error: Log };
  waited(priority: string, seconds: number): void;
  reconciled(api: ApiName, result: 'success' | 'failure', seconds: number): void;
  wrote(api: ApiName, action: 'create' | 'update' | 'adopt' | 'repair' | 'delete' | 'release'): void;
}

export interface EngineStats {
  queueDepth: Record<string, number>;
  apis: { api: ApiName; owners: number; failingOwners: number; heldDeletions: number; contestedObjects: number }[];
}

export interface SourceStats {
  watches: number;
  polls: number;
  failing: number;
  objects: number;
  /** The longest that any filled cache has gone without word from the API server. */
  stalenessSeconds: number;
}
