import { postgresStores } from "../support/stores.js";
import { storeContract } from "./suite.js";

storeContract(postgresStores());
