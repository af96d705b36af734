"""The HR admin's routes. None of them reads a conversation or a payslip."""

from fastapi import APIRouter, Depends

from staffdesk.api.admin import files, people, reports
from staffdesk.api.requests import hr_admin

router = APIRouter(prefix="/admin", tags=["admin"], dependencies=[Depends(hr_admin)])
for area in (files, people, reports):
    router.include_router(area.router)
