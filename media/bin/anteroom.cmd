@echo off
setlocal
rem The editor's terminals set ANTEROOM_NODE to the editor's own runtime, so no Node need be installed.
if not defined ANTEROOM_NODE set ANTEROOM_NODE=node
set ELECTRON_RUN_AS_NODE=1
"%ANTEROOM_NODE%" "%~dp0..\..\dist\cli.js" %*
exit /b %errorlevel%
