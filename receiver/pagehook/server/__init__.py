"""The Starlette app, the live builder and the work that runs behind them."""
