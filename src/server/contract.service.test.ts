import { serverContract } from "../../test/support/server-contract.js";
import { postgresStores } from "../../test/support/stores.js";

serverContract(postgresStores());
