import { serverContract } from "../../test/support/server-contract.js";
import { newSqliteStore } from "../../test/support/stores.js";

serverContract(newSqliteStore);
