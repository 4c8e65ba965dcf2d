import { newSqliteStore } from "../support/stores.js";
import { storeContract } from "./suite.js";

storeContract(newSqliteStore);
