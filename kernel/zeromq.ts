export { Dealer, Publisher, Router, Subscriber } from "npm:zeromq@6.8.0";
