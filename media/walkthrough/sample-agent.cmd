@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%ANTEROOM_NODE%" "%~dp0..\sample\agent.mjs"
exit /b %errorlevel%
